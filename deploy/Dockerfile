# From the repository's root: docker build -f deploy/Dockerfile -t kernsweep .
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=devel
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/kernsweep/kernsweep/internal/build.release=$VERSION" \
    -o /kernsweep ./cmd/kernsweep

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /kernsweep /usr/local/bin/kernsweep
USER 65532:65532
EXPOSE 9090
ENTRYPOINT ["/usr/local/bin/kernsweep"]
CMD ["worker", "--listen", ":9090"]
