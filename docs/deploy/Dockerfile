# From the project's root: docker build -f docs/deploy/Dockerfile -t vectutor .
FROM python:3.14-slim

WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY bot bot
COPY cogs cogs
COPY data data
COPY migrations migrations
RUN pip install --no-cache-dir ".[lab,postgres]" \
    && useradd --create-home vectutor \
    && install -d -o vectutor -m 700 /data

USER vectutor
WORKDIR /data
ENV VECTUTOR_HOME=/data SQLITE_TMPDIR=/data
VOLUME /data
ENTRYPOINT ["vectutor"]
CMD ["run"]
