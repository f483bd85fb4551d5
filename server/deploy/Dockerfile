# The server, the relay and the command-line clients. From the root of the repository:
#     docker build -f server/deploy/Dockerfile -t cairn:0.1.0 .
FROM debian:12-slim AS build
COPY . /src
WORKDIR /src
RUN ./run setup server web package \
    && cmake --preset server -G Ninja \
    && cmake --build --preset server --target package

FROM debian:12-slim
COPY --from=build /src/build-server/cairn_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/cairn_*.deb ca-certificates \
    && rm -rf /tmp/cairn_*.deb /var/lib/apt/lists/*
USER 65532:65532
EXPOSE 7447 9447
CMD ["cairn-server", "tower", "--listen", "0.0.0.0:7447", "--http", "0.0.0.0:9447"]
