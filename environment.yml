name: lidc-cad
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - beautifulsoup4>=4.12
  - joblib>=1.4
  - lxml>=5.0
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.2
  - pandas>=2.2
  - pydantic>=2.9
  - pydicom>=3.0.1
  - scikit-image>=0.25
  - scikit-learn>=1.6
  - tabulate>=0.9
  - pip
  - pip:
      # This project, with Snakemake, pylidc and its other dependencies.
      - -e .
