# Installing and packaging whatever `make` builds here. See docs/install.md.
PREFIX ?= /usr/local
PACKAGE_GOALS := install dist deb
.PHONY: $(PACKAGE_GOALS) $(PACKAGE_GOALS:%=%-built) programs-to-package uninstall

# Paths reach the scripts through the environment, so that they need no quoting.
install-built uninstall: export PREFIX := $(PREFIX)
install-built uninstall: export DESTDIR := $(DESTDIR)
$(PACKAGE_GOALS:%=%-built): export KERNLAP_VERSION := $(VERSION)

# These measure the host's own MPI, BLAS or GPU libraries, which a package neither brings nor requires.
$(PACKAGE_GOALS:%=%-built): export KERNLAP_OPTIONAL_PROGRAMS = kernlap-collectives-cpu $(notdir $(GPU_PROGRAMS))
PACKAGED_PROGRAMS = $(sort $(filter $(BUILD)/bin/%,$(PROGRAMS) $(GPU_PROGRAMS)))

# With dist or deb among the goals, `make setup` also installs what they need.
.PHONY: setup-packaging
setup-packaging: setup
	@tools/scripts/install-packages dpkg-dev patchelf
ifneq ($(filter setup,$(MAKECMDGOALS)),)
programs-to-package: | setup $(if $(filter dist deb,$(MAKECMDGOALS)),setup-packaging)
endif

programs-to-package:
	$(if $(SANITIZE),$(error a SANITIZE build is for the tests; it is not installed or packaged))
	@$(MAKE) $(parallel) all

# A make of its own, because this one may have listed the programs before `setup` brought their libraries.
$(PACKAGE_GOALS): programs-to-package
	@$(MAKE) --no-print-directory $@-built

install-built:
	@tools/package/install $(PACKAGED_PROGRAMS)

dist-built deb-built: %-built:
	@tools/package/$* $(BUILD) $(PACKAGED_PROGRAMS)

uninstall:
	@tools/package/uninstall
