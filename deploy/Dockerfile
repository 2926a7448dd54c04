# From the top of the repository: docker build -f deploy/Dockerfile -t whelk .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/whelk ./cmd/whelk && mkdir /out/state

# Every tool is in the binary. The certificates are for --allow-url and the database.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/whelk /whelk
COPY --from=build --chown=65532:65532 /out/state /state
USER 65532:65532
ENV WHELK_STATE=/state
VOLUME /state
EXPOSE 8420
ENTRYPOINT ["/whelk"]
CMD ["serve", "--listen", "0.0.0.0:8420"]
