PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --constraint constraints.txt
# Whether to take the builds for an NVIDIA card, which are about 3 GB larger.
CUDA ?= $(shell nvidia-smi -L 2>/dev/null | grep -q GPU && echo yes || echo no)
TORCH := $(shell grep '^torch==' constraints.txt)
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu
PIPELINES := en_core_web_sm de_core_news_sm

.PHONY: install run test lint translations constraints

install: .venv/tools .venv/pipelines

run: .venv/product .venv/pipelines
	$(BIN)/evalsite serve --demo

# One worker more than CI has cores, since browser tests and servers spend much time waiting.
test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/evalsite makemigrations --check --dry-run --settings tests.settings --pythonpath .

# Needs GNU gettext. The compiled catalogues are committed, so that installing does not.
translations: install
	$(BIN)/evalsite makemessages --all --no-location --no-obsolete --ignore tests
	$(BIN)/evalsite compilemessages --ignore .venv
	@# Lists the phrases that are still to be translated.
	@for file in campaigns/locale/*/LC_MESSAGES/django.po; do msgcmp $$file $$file || exit; done

# A local label such as +cpu would rule out the builds that other machines need.
constraints:
	$(BIN)/pip freeze --exclude-editable | grep == | grep -vi '_core_' | sed 's/+.*//' > constraints.txt

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
ifeq ($(CUDA),yes)
	@echo "Installing Evalsite with torch for the NVIDIA card. The first time, this downloads about 4 GB."
	$(PIP) --editable '.[mt,cuda,style,postgres,redis]'
else
	@echo "Installing Evalsite with torch for the CPU. The first time, this downloads about 500 MB."
ifeq ($(shell uname),Linux)
	@# PyPI has only the CUDA build for Linux. A mirror that pip is set up with may have this one.
	@$(BIN)/pip install --no-deps '$(TORCH)+cpu' 2>/dev/null \
	  || $(BIN)/pip install --no-deps --index-url $(TORCH_CPU_INDEX) '$(TORCH)+cpu' \
	  || { echo "The CPU build of torch cannot be had. Add CUDA=yes to take PyPI's." >&2; exit 1; }
endif
	$(PIP) --editable '.[mt,style,postgres,redis]'
endif
	@# Compiles the metrics' kernels now, so that the first real score does not wait for it.
	@echo "Compiling the metrics."
	@$(BIN)/evalsite score Makefile --ref Makefile --target-lang en >/dev/null 2>&1
	touch $@

# spaCy's pipelines are not on PyPI: the packages of those names there are someone else's.
.venv/pipelines: | .venv/product
	@for name in $(PIPELINES); do \
	  echo "Downloading spaCy's $$name."; \
	  $(BIN)/python -m spacy download $$name >/dev/null 2>&1 \
	  || { micromamba create -qy -p .venv/conda -c conda-forge --no-deps spacy-model-$$name=3.8.0 \
	       && cp -R .venv/conda/$$name* .venv/lib/python*/site-packages/ && rm -r .venv/conda; } >/dev/null 2>&1 \
	  || echo "Warning: no $$name, so no POS-TER. Try: $(BIN)/python -m spacy download $$name" >&2; \
	done
	touch $@

# What the tests and checks need. Debian has no geckodriver, which drives Firefox.
.venv/tools: .venv/product
	$(PIP) --quiet --editable '.[dev,firefox]'
	@command -v geckodriver >/dev/null || test -x .venv/gecko/bin/geckodriver \
	  || micromamba create -qy -p "$(CURDIR)/.venv/gecko" -c conda-forge geckodriver=0.37.1 >/dev/null \
	  || echo "Warning: no geckodriver, so no tests in Firefox. Put one on the PATH." >&2
	touch $@
