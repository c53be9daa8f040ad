"""Tries the product on other projects. `scripts/corpus.sh` runs this, in the folder that holds their copies."""
