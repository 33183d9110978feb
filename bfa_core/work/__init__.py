"""What a visitor is working on: their data sets, preparation and settings. No Streamlit."""
