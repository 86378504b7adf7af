#include "device/library.h"

#include <dlfcn.h>
#include <string.h>

int library_load(const char *file, const struct library_function *functions, size_t count,
                 struct error *err) {
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return fail_system(err, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return fail_system(err, "%s has no %s", file, functions[i].name);
        memcpy(functions[i].pointer, &address, sizeof address);
    }
    return 0;
}
