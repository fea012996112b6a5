# For a collector of your own choosing; `make dist` gives the default one's image without Docker. From the root:
#   docker build -f deploy/kubernetes/Dockerfile --build-arg BINARY=otelcol-gocrash-scale -t NAME .
FROM golang:1.26 AS build
ARG BINARY=otelcol-gocrash
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 make "bin/$BINARY" && cp "bin/$BINARY" /otelcol-gocrash

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /otelcol-gocrash /otelcol-gocrash
USER 10001:10001
ENTRYPOINT ["/otelcol-gocrash"]
CMD ["--config=/etc/otelcol-gocrash/collector.yaml"]
