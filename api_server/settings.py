"""The settings groups that the API, its worker and the back office validate at start.

They are apart from `registry`, which cannot be imported before gevent patches the process.
"""

from api_server.funding.rails.bank.settings import BankSettings
from api_server.funding.rails.crypto.settings import CryptoSettings
from api_server.funding.rails.moov.settings import MoovSettings
from api_server.funding.settings import FundingSettings
from api_server.identity.auth.settings import AuthSettings
from api_server.identity.socket_tickets.settings import LiveSettings
from api_server.identity.users.settings import RetentionSettings
from api_server.infrastructure.brand import BrandSettings
from api_server.infrastructure.outbox.settings import SmsQuotaSettings
from api_server.infrastructure.settings import ApiSettings, DatabaseSettings
from api_server.ledger.chain.settings import ChainSettings
from api_server.ledger.settings import AuditSettings
from api_server.ledger.statements.settings import StatementSettings
from api_server.monitoring.settings import MonitoringSettings
from api_server.payments.fx.settings import FxSettings
from api_server.payments.transfers.settings import PaymentSettings
from api_server.web.token_settings import TokenSettings
from api_server.webapp.settings import WalletSettings
from shared.context import get_context
from shared.settings import HttpSettings

SETTINGS_GROUPS = [
    HttpSettings,
    BrandSettings,
    BankSettings,
    CryptoSettings,
    MoovSettings,
    FundingSettings,
    AuthSettings,
    TokenSettings,
    LiveSettings,
    RetentionSettings,
    SmsQuotaSettings,
    DatabaseSettings,
    ApiSettings,
    PaymentSettings,
    AuditSettings,
    ChainSettings,
    StatementSettings,
    MonitoringSettings,
    FxSettings,
    WalletSettings,
]


def check_settings() -> None:
    """Parse every group now, so that an invalid setting stops start-up and not a later request."""
    get_context().settings.validate(SETTINGS_GROUPS)
