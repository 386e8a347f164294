# Payzer in live mode on one host. Fill in .env from .env.example; see docs/operations.md.
# A variable with no value here is optional, and is passed on if .env sets it.

x-hardened: &hardened
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  logging:
    driver: local

x-payzer: &payzer
  <<: *hardened
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]

x-health: &health
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

x-shared-settings: &shared-settings
  PAYZER_HOST: 0.0.0.0
  PAYZER_METRICS_HOST: 0.0.0.0
  PAYZER_METRICS_PORT: "9100"
  PAYZER_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
  PAYZER_SERVICE_SECRET: ${PAYZER_SERVICE_SECRET:?set it in .env}
  PAYZER_TICKET_SECRET: ${PAYZER_TICKET_SECRET:?set it in .env}
  # The public ports are on the host's loopback, so your TLS proxy is always in front.
  PAYZER_TRUSTED_PROXIES: ${PAYZER_TRUSTED_PROXIES:-1}
  PAYZER_RATE_LIMIT_FACTOR:
  PAYZER_SOCKET_LEASE_SECONDS:

x-api-settings: &api-settings
  <<: *shared-settings
  PAYZER_PORT: "8000"
  PAYZER_DATABASE_URL: &database-url postgresql://payzer_service:${POSTGRES_SERVICE_PASSWORD:?set it in .env}@postgres:5432/payzer
  PAYZER_MEDIA_URLS: http://media:8011
  PAYZER_MEDIA_PUBLIC_URL: ${PAYZER_MEDIA_PUBLIC_URL:?set it in .env}
  PAYZER_TOKEN_KEYS: ${PAYZER_TOKEN_KEYS:?set it in .env}
  PAYZER_HASH_SECRET: ${PAYZER_HASH_SECRET:?set it in .env}
  PAYZER_COUNTRIES: ${PAYZER_COUNTRIES:?set it in .env}
  PAYZER_ACCESS_TOKEN_SECONDS:
  PAYZER_API_WORKERS:
  PAYZER_AUDIT_MINUTES:
  PAYZER_BRAND_COLOR:
  PAYZER_BRAND_LEGAL_NAME:
  PAYZER_BRAND_LOGO_FILE:
  PAYZER_BRAND_NAME:
  PAYZER_PRIVACY_URL:
  PAYZER_SUPPORT_EMAIL:
  PAYZER_SUPPORT_PHONE:
  PAYZER_SUPPORT_URL:
  PAYZER_TERMS_URL:
  PAYZER_TIER_UPGRADE_TEXT:
  PAYZER_CODES_PER_DAY:
  PAYZER_CORS_ORIGINS:
  PAYZER_DATABASE_POOL_SIZE:
  PAYZER_DATABASE_TIMEOUT_SECONDS:
  PAYZER_DEPOSIT_HOLDS:
  PAYZER_DIRECT_DATABASE_URL:
  PAYZER_ECB_URL:
  PAYZER_EXCHANGE_API_URL:
  PAYZER_FAILED_OUTBOX_DAYS:
  PAYZER_FONT_DIRECTORIES:
  PAYZER_FULL_AUDIT_HOURS:
  PAYZER_LEDGER_PUBLIC_KEYS:
  PAYZER_LEDGER_SEAL_SECONDS:
  PAYZER_NEW_ACCOUNT_DAYS:
  PAYZER_NEW_ACCOUNT_DEPOSIT_CAPS:
  PAYZER_OPEN_EXCHANGE_RATES_APP_ID:
  PAYZER_OPEN_EXCHANGE_RATES_URL:
  PAYZER_OPEN_QUOTES_MAX:
  PAYZER_PAYMENT_LOCK_TIMEOUT_SECONDS:
  PAYZER_PICTURE_ORIGINS:
  PAYZER_PIN_HASH_COST:
  PAYZER_QUOTE_SECONDS:
  PAYZER_RATE_DISAGREEMENT_PERCENT:
  PAYZER_RATE_JUMP_PERCENT:
  PAYZER_RATE_REFRESH_SECONDS:
  PAYZER_RETENTION_DAYS:
  PAYZER_SESSION_IDLE_DAYS:
  PAYZER_SMS_PER_CUSTOMER_PER_HOUR:
  PAYZER_SOCKET_TIMEOUT_SECONDS:
  PAYZER_STATEMENT_FONTS:
  # Rails
  PAYZER_BANK_ACCOUNTS:
  PAYZER_BANK_DEPOSIT_DAYS:
  PAYZER_BANK_HOLDER:
  PAYZER_BANK_HOLDER_BUILDING_NUMBER:
  PAYZER_BANK_HOLDER_COUNTRY:
  PAYZER_BANK_HOLDER_POSTAL_CODE:
  PAYZER_BANK_HOLDER_STREET:
  PAYZER_BANK_HOLDER_TOWN:
  PAYZER_BTCPAY_API_KEY:
  PAYZER_BTCPAY_CONFIRMATIONS:
  PAYZER_BTCPAY_CURRENCIES:
  PAYZER_BTCPAY_STORE_ID:
  PAYZER_BTCPAY_URL:
  PAYZER_BTCPAY_WEBHOOK_SECRET:
  PAYZER_MOOV_ACCOUNT_ID:
  PAYZER_MOOV_CONTACT_EMAIL:
  PAYZER_MOOV_OPERATOR_NAME:
  PAYZER_MOOV_PRIVATE_KEY:
  PAYZER_MOOV_PUBLIC_KEY:
  PAYZER_MOOV_REQUESTS_PER_SECOND:
  PAYZER_MOOV_SCRIPT_URL:
  PAYZER_MOOV_URL:
  PAYZER_MOOV_WEBHOOK_SECRET:
  PAYZER_RAIL_TIMEOUT_SECONDS:

x-after-migration: &after-migration
  migrate: {condition: service_completed_successfully}
  redis: {condition: service_healthy}

services:
  postgres:
    <<: *hardened
    image: postgres:18
    user: postgres
    # Errors can quote rows and parameters, so the log is kept terse.
    command:
      - postgres
      - --max_connections=150
      - --shared_buffers=512MB
      - --max_wal_size=4GB
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
    environment:
      POSTGRES_USER: payzer_owner
      POSTGRES_PASSWORD: ${POSTGRES_OWNER_PASSWORD:?set it in .env}
      POSTGRES_DB: payzer
    shm_size: 1g
    volumes: ["postgres:/var/lib/postgresql"]
    networks: [database]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432]

  # Redis holds rate limits and fans out live events, so it needs no persistence.
  redis:
    <<: *hardened
    image: redis:8
    user: redis
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    networks: [services]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  migrate:
    <<: *payzer
    restart: "no"
    command: [payzer, migrate]
    environment:
      PAYZER_OWNER_DATABASE_URL: postgresql://payzer_owner:${POSTGRES_OWNER_PASSWORD:?set it in .env}@postgres:5432/payzer
      PAYZER_DATABASE_URL: *database-url
      PAYZER_OFFICE_DATABASE_URL: &office-database-url postgresql://payzer_office_service:${POSTGRES_OFFICE_PASSWORD:?set it in .env}@postgres:5432/payzer
      PAYZER_BASE_CURRENCY:
    networks: [database]
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *payzer
    command: [payzer, serve, api]
    environment: *api-settings
    ports: ["127.0.0.1:8000:8000"]
    networks: [database, services]
    depends_on: *after-migration
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/validation/ready')"]

  worker:
    <<: *payzer
    command: [payzer, serve, worker]
    environment:
      <<: *api-settings
      # Mount this directory read-only; see docs/rail-bank.md.
      PAYZER_BANK_INBOX_DIR:
      PAYZER_LEDGER_SIGNING_KEY: ${PAYZER_LEDGER_SIGNING_KEY:?set it in .env}
    networks: [database, services]
    depends_on: *after-migration
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9100/metrics')"]

  # It is on no network with the database, and has no key that can sign an access token.
  media:
    <<: *payzer
    command: [payzer, serve, media]
    environment:
      <<: *shared-settings
      PAYZER_MEDIA_PORT: "8001"
      PAYZER_MEDIA_INTERNAL_HOST: 0.0.0.0
      PAYZER_MEDIA_INTERNAL_PORT: "8011"
      PAYZER_MEDIA_PUBLIC_URL: ${PAYZER_MEDIA_PUBLIC_URL:?set it in .env}
      PAYZER_TWILIO_ACCOUNT_SID: ${PAYZER_TWILIO_ACCOUNT_SID:?set it in .env}
      PAYZER_TWILIO_AUTH_TOKEN: ${PAYZER_TWILIO_AUTH_TOKEN:?set it in .env}
      PAYZER_TWILIO_SENDER: ${PAYZER_TWILIO_SENDER:?set it in .env}
      PAYZER_CLOUDINARY_API_KEY:
      PAYZER_CLOUDINARY_API_SECRET:
      PAYZER_CLOUDINARY_CLOUD_NAME:
      PAYZER_CLOUDINARY_TIMEOUT_SECONDS:
      PAYZER_CLOUDINARY_URL:
      PAYZER_SMS_PER_SECOND:
      PAYZER_SOCKETS_MAX:
      PAYZER_TWILIO_CODE_SENDER:
      PAYZER_TWILIO_TIMEOUT_SECONDS:
      PAYZER_TWILIO_URL:
    ulimits:
      nofile: 65536
    ports: ["127.0.0.1:8001:8001"]
    networks: [services]
    depends_on:
      redis: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8001/validation/ready')"]

  # For staff only: reach it through an SSH tunnel or a VPN, never through the public proxy.
  office:
    <<: *payzer
    command: [payzer, serve, office]
    environment:
      <<: *api-settings
      # It gets none of the API's database credentials.
      PAYZER_DATABASE_URL: *office-database-url
      PAYZER_DIRECT_DATABASE_URL: ""
      PAYZER_OFFICE_DATABASE_URL: *office-database-url
      PAYZER_OFFICE_HOST: 0.0.0.0
      PAYZER_OFFICE_PORT: "8003"
      PAYZER_OFFICE_SECRET: ${PAYZER_OFFICE_SECRET:?set it in .env}
      PAYZER_OFFICE_URL:
      PAYZER_TRUSTED_PROXIES: "0"
    ports: ["127.0.0.1:8003:8003"]
    networks: [database, office]
    depends_on:
      migrate: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8003/validation/api')"]

networks:
  database:
    internal: true
  services:
  office:

volumes:
  postgres:
