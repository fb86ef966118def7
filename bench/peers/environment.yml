name: atl-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13  # mlpack has no build for 3.12
  - numpy
  - scikit-learn=1.7  # the newest that scikit-learn-intelex accepts
  - scikit-learn-intelex
  - lightgbm=*=cpu*
  - py-xgboost=*=cpu*
  - pytorch-cpu
  - mlpack
  - mypy
  - ruff
