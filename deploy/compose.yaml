# FACEVALUE_API_KEYS=... docker compose -f deploy/compose.yaml up
name: facevalue
services:
  facevalue:
    build: ..
    image: facevalue
    ports:
      - 127.0.0.1:8000:8000
      - 127.0.0.1:50051:50051
    environment:
      FACEVALUE_API_KEYS: ${FACEVALUE_API_KEYS:?set FACEVALUE_API_KEYS to a long random key}
      FACEVALUE_REDIS_URL: redis://redis:6379/0
    networks: [default, cache]
    depends_on: [redis]
    read_only: true
    cap_drop: [ALL]
    mem_limit: 2g
    stop_grace_period: 70s
    restart: unless-stopped
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 20s
  redis:
    image: redis:7.4-alpine
    # Nothing goes to disk: the entries are biometric data.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    networks: [cache]
    user: redis
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
networks:
  cache:
    internal: true
