"""Results as sentences, tables and figures. No Streamlit: the pages and the report both render the parts."""
