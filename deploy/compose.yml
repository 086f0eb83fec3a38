# A market on one machine. docs/operations.md says what goes in .env and secrets/.
name: wayfare

x-settings: &settings
  WAYFARED_PUBLIC_URL: ${PUBLIC_URL:?set PUBLIC_URL in .env}
  WAYFARED_NETWORK: ${NETWORK:?set NETWORK in .env}
  # It is empty until the signer has been made, and no replica starts without it.
  WAYFARED_SIGNER_IDENTITY: ${SIGNER_IDENTITY:-}
  WAYFARED_DATABASE_URL_FILE: /run/secrets/database-url
  WAYFARED_RPC_URL_FILE: /run/secrets/rpc-url
  WAYFARED_FEE_PAYER_KEY_FILE: /run/secrets/fee-payer.json
  WAYFARED_QUOTE_KEY_FILE: /run/secrets/quote-keys
  WAYFARED_GROUND_KEY_FILE: /run/secrets/ground-keys

x-replica: &replica
  build: ..
  restart: unless-stopped
  read_only: true
  # A replica drains for at most 65 seconds.
  stop_grace_period: 70s
  depends_on:
    database: {condition: service_healthy}

services:
  proxy:
    image: nginx:1.28
    restart: unless-stopped
    ports: ["127.0.0.1:8402:8402"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    depends_on: [api]

  api:
    <<: *replica
    deploy: {replicas: 2}
    environment:
      <<: *settings
      WAYFARED_ROLE: api
      WAYFARED_TRUSTED_PROXIES: 172.28.84.0/24
    secrets: [database-url, rpc-url, fee-payer.json, quote-keys, ground-keys]

  worker:
    <<: *replica
    environment:
      <<: *settings
      WAYFARED_ROLE: worker
      WAYFARED_SIGNER_URL: unix:/run/signer/socket
      WAYFARED_SIGNER_TOKEN_FILE: /run/secrets/signer-token
    secrets: [database-url, rpc-url, fee-payer.json, quote-keys, ground-keys, signer-token]
    volumes: ["signer-socket:/run/signer:ro"]

  # It shares no network with the others. The worker reaches it through a socket, and cannot see its folder.
  signer:
    build: ..
    restart: unless-stopped
    read_only: true
    command: [signer, serve, --dir, /var/lib/signer, --listen, "unix:/run/signer/socket"]
    environment:
      WAYFARED_PUBLIC_URL: ${PUBLIC_URL:?set PUBLIC_URL in .env}
      WAYFARED_NETWORK: ${NETWORK:?set NETWORK in .env}
      WAYFARED_RPC_URL_FILE: /run/secrets/rpc-url
    secrets: [rpc-url]
    volumes: ["signer:/var/lib/signer", "signer-socket:/run/signer"]
    networks: [signer]

  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    command: [postgres, -c, shared_buffers=1GB]
    shm_size: 1gb
    environment:
      POSTGRES_USER: wayfare
      POSTGRES_PASSWORD_FILE: /run/secrets/database-password
    secrets: [database-password]
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s

networks:
  default:
    ipam:
      config: [{subnet: 172.28.84.0/24}]
  signer:

volumes:
  database:
  signer:
  signer-socket:

secrets:
  database-password: {file: secrets/database-password}
  database-url: {file: secrets/database-url}
  rpc-url: {file: secrets/rpc-url}
  signer-token: {file: secrets/signer-token}
  fee-payer.json: {file: secrets/fee-payer.json}
  quote-keys: {file: secrets/quote-keys}
  ground-keys: {file: secrets/ground-keys}
