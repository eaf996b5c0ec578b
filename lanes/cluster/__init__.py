"""`doit scheduler=tcp://...`: one more way to turn conversations into replies, on a Dask cluster."""
