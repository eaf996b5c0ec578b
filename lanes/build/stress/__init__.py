"""Makes new twins, varies them and cuts them down, which takes knowing why each label is true."""
