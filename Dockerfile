FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/seizu \
    && /opt/seizu/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[server]"

FROM python:3.13-slim
COPY --from=build /opt/seizu /opt/seizu
RUN useradd --system --uid 10001 --home-dir /data seizu && install -d -o seizu -m 700 /data
USER 10001
ENV PATH=/opt/seizu/bin:$PATH SEIZU_HOME=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["seizu"]
CMD ["serve", "--host", "0.0.0.0"]
