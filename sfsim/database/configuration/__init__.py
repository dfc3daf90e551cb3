"""Reading what an org has been set up with, such as its currencies, labels and custom settings."""
