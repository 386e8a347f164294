# One image for every service. See docs/operations.md.

FROM node:26-slim AS app
WORKDIR /source/wallet_app
COPY wallet_app/package.json wallet_app/package-lock.json wallet_app/.npmrc ./
RUN npm ci
COPY wallet_app ./
RUN npm run build

FROM python:3.14-slim AS build
RUN python -m venv /opt/payzer
ENV PATH=/opt/payzer/bin:$PATH
WORKDIR /source
COPY requirements.lock ./
RUN pip install --no-cache-dir --no-deps --requirement requirements.lock
COPY . ./
COPY --from=app /source/api_server/webapp/dist api_server/webapp/dist
# The app is already built, so the wheel's build hook is disabled.
RUN HATCH_BUILD_NO_HOOKS=true pip install --no-cache-dir --no-deps .

FROM python:3.14-slim
# The fonts of PDF statements.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/payzer /opt/payzer
ENV PATH=/opt/payzer/bin:$PATH PYTHONUNBUFFERED=1
RUN useradd --uid 10001 --no-create-home payzer
USER 10001
WORKDIR /tmp
CMD ["payzer", "serve", "api"]
