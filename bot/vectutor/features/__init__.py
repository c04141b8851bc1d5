"""One package for each feature. `catalog` lists them."""
