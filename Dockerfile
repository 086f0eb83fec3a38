# ONNX Runtime is loaded through cgo, so both stages need the same C library.
FROM golang:1.27-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -o /out/wayfared ./cmd/wayfared
# The image holds the model and its runtime, so that a replica fetches nothing as it starts.
ENV WAYFARE_CACHE=/opt/wayfare
RUN go run ./dev/setup -model-only && chmod -R a+rX /opt/wayfare

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /opt/wayfare /opt/wayfare
COPY --from=build /out/wayfared /usr/local/bin/
ENV WAYFARE_CACHE=/opt/wayfare WAYFARED_LISTEN=:8402 WAYFARED_METRICS_LISTEN=:9402
# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o 10001 -g 10001 -m 700 /var/lib/signer /run/signer
USER 10001:10001
EXPOSE 8402 9402
ENTRYPOINT ["wayfared"]
CMD ["serve"]
