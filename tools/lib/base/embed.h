/* Builds a file of the source tree into the program. */
#ifndef KERNLAP_BASE_EMBED_H
#define KERNLAP_BASE_EMBED_H

/* Declares `name` as the file's text. `path` is from the project's root, where make runs.
 * The compiler cannot see that dependency, so tools.mk must name it. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared here */
#define EMBED_TEXT(name, path) \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
