FROM python:3.12-slim

# For DAG images: PyGraphviz's wheel expects these libraries, and without a font it draws boxes for letters.
RUN apt-get update \
  && apt-get install -y --no-install-recommends \
    fontconfig-config fonts-liberation libexpat1 libglib2.0-0 libx11-6 libxext6 libxrender1 \
  && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt

WORKDIR /src
COPY pyproject.toml README.md app.py ./
COPY .streamlit .streamlit
COPY bfa_core bfa_core
COPY data data
COPY pages pages
# Installed, not only copied, because reports state the installed version.
RUN pip install --no-cache-dir --no-deps .

# PyMC keeps its compiled models in the home folder.
RUN useradd --create-home dashboard
USER dashboard
WORKDIR /home/dashboard

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=10s --start-period=20s \
  CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/_stcore/health')"]
# Inside a container the server must listen on every interface. Publish it with -p 127.0.0.1:8501:8501.
# Options after the image's name in `docker run` are added to these.
ENTRYPOINT ["bfa", "--server.address=0.0.0.0", "--server.headless=true"]
