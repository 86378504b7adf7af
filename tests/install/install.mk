# The tests of installing and of other systems. Each builds anew, so none is part of `make test`.
.PHONY: test-install test-libgit2 test-fresh-root

test-install:
	@KERNLAP_TEST_INSTALL=1 tests/run $(BUILD) --only install

# The store's tests against another libgit2 than the system's, from conda-forge. CC chooses the compiler.
LIBGIT2_VERSION ?= 1.9
LIBGIT2_PREFIX := $(abspath $(BUILD))/libgit2-$(LIBGIT2_VERSION)
LIBGIT2_BUILD := $(BUILD)/with-libgit2-$(LIBGIT2_VERSION)-$(notdir $(lastword $(CC)))
LIBGIT2_TESTS := $(addprefix tests/,scenarios/test_remote_store.py scenarios/test_prune.py faults/test_hostile.py)

$(LIBGIT2_PREFIX)/include/git2.h:
	micromamba create --yes --quiet --prefix $(LIBGIT2_PREFIX) --channel conda-forge 'libgit2=$(LIBGIT2_VERSION)'

test-libgit2: $(LIBGIT2_PREFIX)/include/git2.h
	@$(MAKE) $(parallel) BUILD=$(LIBGIT2_BUILD) LIBRARY_PREFIX=$(LIBGIT2_PREFIX) WERROR=-Werror tools
	@ldd $(LIBGIT2_BUILD)/bin/upload-results | grep -F '$(LIBGIT2_PREFIX)/lib/libgit2.so.$(LIBGIT2_VERSION)'
	@tests/run $(LIBGIT2_BUILD) --only scenarios/test_store.py $(LIBGIT2_TESTS) --numprocesses 3

DEBIAN_RELEASE ?= bookworm
test-fresh-root:
	@tests/install/fresh-root '$(or $(MIRROR),$(error set MIRROR to the URL of a Debian mirror))' $(DEBIAN_RELEASE) '$(TESTS)'
