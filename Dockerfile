FROM python:3.12-slim

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt

COPY app.py ./
COPY .streamlit .streamlit
COPY bfa_core bfa_core
COPY data data
COPY pages pages
# PyMC keeps its compiled models in the home folder.
RUN python -m compileall -q bfa_core && useradd --create-home dashboard
USER dashboard

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=10s --start-period=20s \
  CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/_stcore/health')"]
# Inside a container the server must listen on every interface. Publish it with -p 127.0.0.1:8501:8501.
CMD ["streamlit", "run", "app.py", "--server.address=0.0.0.0", "--server.headless=true"]
