# Deskhand with Postgres. See docs/deploying.md.
name: deskhand

services:
  deskhand:
    build: .
    restart: unless-stopped
    env_file: .env
    environment:
      HOST: 0.0.0.0
      PORT: "3000"
      DESKHAND_DATA_DIR: /data
      DATABASE_URL: postgres://deskhand@postgres/deskhand
      # Apart from the URL, where some characters would need escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?add it to .env, for example from openssl rand -hex 32}
    ports:
      - 127.0.0.1:${PORT:-3000}:3000
    volumes:
      - ./config:/config:ro
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    # Longer than limits.shutdown, 25s by default, and the last deliveries after it.
    stop_grace_period: 45s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: deskhand
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?add it to .env, for example from openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that runs the first set-up listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=deskhand]
      interval: 3s
      timeout: 3s
      retries: 20

volumes:
  data:
  postgres:
