/* pack_bf16, for a vendor without an instruction for it. */
#ifndef KERNLAP_DEVICE_GPU_SOFTWARE_BF16_CUH
#define KERNLAP_DEVICE_GPU_SOFTWARE_BF16_CUH

/* To nearest, ties to even, in the upper half. Unchecked, the carry could turn a NaN into zero. */
DEVICE uint32_t rounded_bits(float value) {
    const uint32_t bits = __float_as_uint(value);
    return value != value ? 0x7fff0000u : bits + 0x7fffu + (bits >> 16 & 1);
}

DEVICE uint32_t pack_bf16(float low, float high) {
    return rounded_bits(low) >> 16 | (rounded_bits(high) & 0xffff0000u);
}

#endif
