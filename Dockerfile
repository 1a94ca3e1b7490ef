FROM debian:bookworm-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv
COPY pyproject.toml requirements-dev.txt README.md LICENSE NOTICE /src/
COPY service /src/service
COPY exporter /src/exporter
COPY models /src/models
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-cache-dir --constraint /src/requirements-dev.txt "/src[dask,otel,s3]"
RUN /opt/venv/bin/facevalue export --out /opt/bundle

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3 \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home facevalue
COPY --from=build /opt/venv /opt/venv
COPY --from=build /opt/bundle /opt/bundle
ENV PATH=/opt/venv/bin:/usr/bin:/bin FACEVALUE_MODEL_DIR=/opt/bundle FACEVALUE_HOST=0.0.0.0
USER 10001:10001
EXPOSE 8000 50051
ENTRYPOINT ["facevalue"]
CMD ["serve"]
