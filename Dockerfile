FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# Packing makes "files" in package.json the only list of what ships.
RUN npm run build && npm pack --ignore-scripts
WORKDIR /opt/deskhand
# pdf.js brings a canvas, which reading text does not need.
RUN tar -xzf /source/deskhand-*.tgz --strip-components=1 \
    && cp /source/package-lock.json . \
    && npm ci --omit=dev --ignore-scripts \
    && rm -rf node_modules/@napi-rs/canvas* \
    && chmod +x dist/cli/main.js

FROM node:24-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/deskhand /opt/deskhand
# The link in /node_modules lets a tool in any folder import "deskhand".
RUN mkdir /node_modules /config /data \
    && ln -s /opt/deskhand /node_modules/deskhand \
    && ln -s /opt/deskhand/dist/cli/main.js /usr/local/bin/deskhand \
    && chown node:node /config /data

ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 DESKHAND_DATA_DIR=/data NODE_OPTIONS=--max-semi-space-size=16
# The base image's "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /config
VOLUME /data
EXPOSE 3000
# Not /readyz: a restart does not cure a chat platform's outage.
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# tini passes on signals, and reaps what MCP servers leave behind.
ENTRYPOINT ["tini", "--", "deskhand"]
CMD ["serve"]
