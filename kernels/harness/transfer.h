/* Copies between a tensor's two memories. On a device without one of its own, they have nothing to do. */
#ifndef KERNLAP_HARNESS_TRANSFER_H
#define KERNLAP_HARNESS_TRANSFER_H

#include "harness/tensor.h"

int upload_guards(const struct tensor *tensor, struct device *device, struct error *err);
int download_guards(const struct tensor *tensor, struct device *device, struct error *err);

/* Rounds the host's copy as the device's, so that a reference starts from the same numbers as the kernel. */
int upload_elements(const struct tensor *tensor, struct device *device, struct error *err);
int download_elements(const struct tensor *tensor, struct device *device, struct error *err);

/* Fills the device's copy with bits that are NaN in every format. Fresh memory is often zero, which would
 * hide a kernel that reads what it has not written. */
int spoil_on_device(const struct tensor *tensor, struct device *device, struct error *err);

#endif
