"""Explicit lists of what each feature contributes to the API and its worker."""

from api_server.funding.export import export_user_data as funding_exporter
from api_server.funding.jobs import jobs as funding_jobs
from api_server.funding.progress_sms_templates import templates as funding_progress_templates
from api_server.funding.rails.bank.jobs import jobs as bank_jobs
from api_server.funding.rails.crypto.jobs import jobs as crypto_jobs
from api_server.funding.rails.crypto.routes import routes as crypto_routes
from api_server.funding.rails.moov.export import export_user_data as moov_exporter
from api_server.funding.rails.moov.jobs import jobs as moov_jobs
from api_server.funding.rails.moov.routes import routes as moov_routes
from api_server.funding.routes import routes as funding_routes
from api_server.funding.sms_templates import templates as funding_templates
from api_server.identity.auth.jobs import jobs as auth_jobs
from api_server.identity.auth.routes import routes as auth_routes
from api_server.identity.contacts.export import export_user_data as contacts_exporter
from api_server.identity.contacts.routes import routes as contacts_routes
from api_server.identity.pictures.jobs import jobs as pictures_jobs
from api_server.identity.pictures.routes import routes as pictures_routes
from api_server.identity.pin_resets.jobs import jobs as pin_resets_jobs
from api_server.identity.pin_resets.routes import routes as pin_resets_routes
from api_server.identity.pin_resets.sms_templates import templates as pin_resets_templates
from api_server.identity.socket_tickets.routes import routes as socket_tickets_routes
from api_server.identity.users.export import export_user_data as users_exporter
from api_server.identity.users.export_document import Exporter
from api_server.identity.users.jobs import jobs as users_jobs
from api_server.identity.users.routes import routes as users_routes
from api_server.identity.users.sms_templates import templates as users_templates
from api_server.infrastructure.outbox.jobs import jobs as outbox_jobs
from api_server.infrastructure.outbox.sms_templates import templates as outbox_templates
from api_server.ledger.activity.export import export_user_data as activity_exporter
from api_server.ledger.activity.routes import routes as activity_routes
from api_server.ledger.activity.sms_templates import templates as activity_templates
from api_server.ledger.cards.export import export_user_data as cards_exporter
from api_server.ledger.cards.routes import routes as cards_routes
from api_server.ledger.chain.jobs import jobs as chain_jobs
from api_server.ledger.limits.jobs import jobs as limits_jobs
from api_server.ledger.limits.routes import routes as limits_routes
from api_server.ledger.limits.sms_templates import templates as limits_templates
from api_server.ledger.statements.routes import routes as statements_routes
from api_server.monitoring.health.jobs import jobs as health_jobs
from api_server.monitoring.health.routes import routes as health_routes
from api_server.monitoring.jobs import jobs as monitoring_jobs
from api_server.payments.forfeits.routes import routes as forfeits_routes
from api_server.payments.fx.jobs import jobs as fx_jobs
from api_server.payments.fx.routes import routes as fx_routes
from api_server.payments.idempotency_keys.routes import routes as idempotency_keys_routes
from api_server.payments.refunds.routes import routes as refunds_routes
from api_server.payments.requests.export import export_user_data as requests_exporter
from api_server.payments.requests.jobs import jobs as requests_jobs
from api_server.payments.requests.routes import routes as requests_routes
from api_server.payments.requests.sms_templates import templates as requests_templates
from api_server.payments.transfer_batches.routes import routes as transfer_batches_routes
from api_server.payments.transfer_batches.sms_templates import templates as batch_templates
from api_server.payments.transfers.routes import routes as transfers_routes
from api_server.webapp.config import routes as config_routes
from api_server.webapp.routes import routes as webapp_routes

BLUEPRINTS = [
    activity_routes,
    auth_routes,
    cards_routes,
    config_routes,
    crypto_routes,
    forfeits_routes,
    funding_routes,
    fx_routes,
    health_routes,
    idempotency_keys_routes,
    limits_routes,
    socket_tickets_routes,
    requests_routes,
    moov_routes,
    contacts_routes,
    pictures_routes,
    pin_resets_routes,
    refunds_routes,
    statements_routes,
    transfer_batches_routes,
    transfers_routes,
    users_routes,
    webapp_routes,
]
JOB_SETS = [
    funding_jobs,
    bank_jobs,
    crypto_jobs,
    moov_jobs,
    auth_jobs,
    pictures_jobs,
    pin_resets_jobs,
    users_jobs,
    outbox_jobs,
    chain_jobs,
    limits_jobs,
    health_jobs,
    monitoring_jobs,
    fx_jobs,
    requests_jobs,
]
SMS_TEMPLATE_SETS = [
    funding_templates,
    funding_progress_templates,
    pin_resets_templates,
    users_templates,
    outbox_templates,
    activity_templates,
    limits_templates,
    requests_templates,
    batch_templates,
]
EXPORTERS: list[Exporter] = [
    activity_exporter,
    cards_exporter,
    funding_exporter,
    requests_exporter,
    moov_exporter,
    contacts_exporter,
    users_exporter,
]
