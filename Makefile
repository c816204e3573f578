PYTHON ?= python3
PEER_PYTHON ?= python3.12
RADIOMICS_PYTHON ?= python3.9
PEERS ?= .peers
CORES ?= all
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALLED := .venv/.installed
TOOLS := .venv/.tools-installed

.PHONY: run test lint check-full benchmark benchmark-sheets benchmark-nodules benchmark-trees bundle model schema docs

# The default workflow.
run: $(INSTALLED)
	$(BIN)/snakemake --cores $(CORES)

test: $(TOOLS)
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

lint: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakemake --lint

# Everything in CI, and the slow tests.
check-full: lint
	$(BIN)/pytest -m "" --numprocesses 2 --dist loadfile

# make benchmark DICOM=folder TABLE=marksheet.csv [PEER_PYTHON=python3.12] [ONLY=peers|waits|cores]
benchmark: $(TOOLS) $(PEERS)/.installed
	$(BIN)/python benchmarks/run.py "$(DICOM)" "$(TABLE)" $(PEERS)/bin/python $(if $(ONLY),--only $(ONLY))

$(PEERS)/.installed: benchmarks/peers.txt
	$(PEER_PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement $<
	touch $@

# make benchmark-sheets DICOM=folder TUMOURS=folder BREAST=folder [RADIOMICS_PYTHON=python3.9]
benchmark-sheets: $(TOOLS) $(PEERS)/radiomics/.installed
	$(BIN)/python benchmarks/sheets.py "$(DICOM)" "$(TUMOURS)" "$(BREAST)" $(PEERS)/radiomics/bin/python

# make benchmark-nodules DICOM=folder TUMOURS=folder
benchmark-nodules: $(TOOLS) $(PEERS)/.installed
	$(BIN)/python benchmarks/nodules.py "$(DICOM)" "$(TUMOURS)" $(PEERS)/bin/python

# make benchmark-trees BREAST=the results folder of docs/breast.md
benchmark-trees: $(TOOLS) $(PEERS)/imodels/.installed
	$(BIN)/python benchmarks/trees.py "$(BREAST)" $(PEERS)/imodels/bin/python

# imodels imports six without asking for it, and fails on the latest scikit-learn.
$(PEERS)/imodels/.installed:
	$(PEER_PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet "imodels==3.0.4" "scikit-learn==1.7.2" six
	touch $@

$(PEERS)/radiomics/.installed:
	$(RADIOMICS_PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet "pyradiomics==3.1.0" "numpy<2"
	touch $@

# make bundle XML=folder DICOM=folder SHEET=file
bundle: $(INSTALLED)
	$(BIN)/snakemake bundle --cores $(CORES) --config results=results/.bundle \
		annotations="$(XML)" images="$(DICOM)" diagnosis="$(SHEET)"
	cp results/.bundle/.work/bundle/* src/lidc_cad/datasets/lidc/bundled/

# Train the models that `lidc-cad predict` ships with.
model: $(INSTALLED)
	$(BIN)/snakemake results/beyond/models --cores $(CORES) --configfile config/examples/beyond.yaml
	cp results/beyond/models/best.npz src/lidc_cad/trained/
	$(BIN)/snakemake --cores $(CORES) --configfile config/examples/readable.yaml --config 'run=[readable]'
	cp results/readable/models/readable.npz src/lidc_cad/trained/
	cp results/readable/figures/readable_tree.png docs/

schema: $(INSTALLED)
	$(BIN)/python -c "import json, lidc_cad.settings.project as s; \
		print(json.dumps(s.Settings.model_json_schema(), indent=2))" > workflow/schemas/config.schema.json

# Copy the default run's audit into the docs.
docs: run
	sed 's|(audit/|(|' results/paper/audit.md > docs/audit.md
	cp results/paper/audit/*.png docs/

$(INSTALLED): pyproject.toml
	$(PYTHON) -c "import sys; sys.version_info < (3, 11) and sys.exit('Python 3.11 or newer is needed: make PYTHON=...')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(TOOLS): $(INSTALLED)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
