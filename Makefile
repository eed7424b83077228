PYTHON ?= python3
BIN := .venv/bin
PIPELINES := en_core_web_sm de_core_news_sm

.PHONY: install run test lint translations constraints

install: .venv/installed .venv/pipelines .venv/firefox

run: .venv/installed .venv/pipelines
	$(BIN)/evalsite serve --demo

# One worker more than CI has cores, since browser tests and servers spend much time waiting.
test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile $(ARGS)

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

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[mt,style,postgres,redis,dev]'
	@# Compiles the metrics' kernels now, so that the first real score does not wait for it.
	@EVALSITE_HOME=.venv/warm $(BIN)/evalsite score Makefile --ref Makefile --target-lang en >/dev/null 2>&1
	@rm -rf .venv/warm
	touch $@

# spaCy's pipelines are not on PyPI: the packages of those names there are someone else's.
.venv/pipelines: | .venv/installed
	@for name in $(PIPELINES); do \
	  $(BIN)/python -m spacy download $$name >/dev/null 2>&1 \
	  || { micromamba create -qy -p .venv/conda -c conda-forge --no-deps spacy-model-$$name=3.8.0 \
	       && cp -R .venv/conda/$$name* .venv/lib/python*/site-packages/ && rm -r .venv/conda; } >/dev/null 2>&1 \
	  || echo "Warning: no $$name, so no POS-TER. Try: $(BIN)/python -m spacy download $$name" >&2; \
	done
	touch $@

# What drives Firefox in the tests. Debian has no geckodriver.
.venv/firefox: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[firefox]'
	@command -v geckodriver >/dev/null || test -x .venv/gecko/bin/geckodriver \
	  || micromamba create -qy -p "$(CURDIR)/.venv/gecko" -c conda-forge geckodriver=0.37.1 >/dev/null \
	  || echo "Warning: no geckodriver, so no tests in Firefox. Put one on the PATH." >&2
	touch $@
