# The action on GitHub's own runner program. What that needs is installed once, below $(RUNNER_KIT).
.PHONY: test-runner
RUNNER_KIT := $(abspath $(BUILD))/runner-kit
RUNNER_SCRIPTS := $(patsubst tests/runner/%.mjs,$(RUNNER_KIT)/%.cjs,tests/runner/validate.mjs $(wildcard tests/runner/actions/*/main.mjs))

$(RUNNER_KIT)/runner/bin/actions-runner:
	micromamba create --yes --quiet --prefix $(RUNNER_KIT)/runner --channel conda-forge actions-runner

# Apart, as conda-forge's runner brings Node 16, and GitHub's now gives actions Node 24.
$(RUNNER_KIT)/node/bin/node:
	micromamba create --yes --quiet --prefix $(RUNNER_KIT)/node --channel conda-forge nodejs=24

$(RUNNER_KIT)/node_modules/.package-lock.json: tests/runner/package.json tests/runner/package-lock.json
	@mkdir -p $(RUNNER_KIT)
	cp $^ $(RUNNER_KIT)
	cd $(RUNNER_KIT) && npm ci --silent --ignore-scripts --no-audit

# The language service runs only when it is bundled, and the client then starts much sooner.
$(RUNNER_KIT)/%.cjs: tests/runner/%.mjs $(RUNNER_KIT)/node_modules/.package-lock.json
	@NODE_PATH=$(RUNNER_KIT)/node_modules $(RUNNER_KIT)/node_modules/.bin/esbuild $< \
	  --bundle --platform=node --define:import.meta.url=bundleUrl --banner:js='const bundleUrl = `file://$${__filename}`;' \
	  --log-level=error --outfile=$@

# For `make lint` too.
.PHONY: runner-packages
runner-packages: $(RUNNER_KIT)/node_modules/.package-lock.json

test-runner: $(RUNNER_KIT)/runner/bin/actions-runner $(RUNNER_KIT)/node/bin/node $(RUNNER_SCRIPTS)
	@$(MAKE) $(parallel) tools
	@tests/runner/run $(BUILD) --numprocesses 3
