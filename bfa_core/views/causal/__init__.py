"""The views of a DAG and of a what-if."""
