# `make bench` measures the figures of docs/figures.md, which says what these variables take.
.PHONY: bench
bench: export GPU_BACKENDS := none
bench:
	@$(MAKE) $(parallel) all >&2
	@PYTHONPATH=tests/figures python3 -B -m kernlap_bench $(FIGURES) --bin $(BUILD)/bin \
		--durations $(DURATIONS) --histories $(HISTORIES) $(if $(UPDATE),--update docs/figures.md)
