"""The environments of all mock providers."""

from payzer.mock_providers.bank.environment import build_environment as bank_environment
from payzer.mock_providers.btcpay.environment import build_environment as btcpay_environment
from payzer.mock_providers.cloudinary.environment import build_environment as cloudinary_environment
from payzer.mock_providers.home.environment import build_environment as home_environment
from payzer.mock_providers.moov.environment import build_environment as moov_environment
from payzer.mock_providers.rails.environment import build_environment as rails_environment
from payzer.mock_providers.rates.environment import build_environment as rates_environment
from payzer.mock_providers.twilio.environment import build_environment as twilio_environment

ENVIRONMENT_BUILDERS = [
    bank_environment,
    btcpay_environment,
    cloudinary_environment,
    home_environment,
    moov_environment,
    rails_environment,
    rates_environment,
    twilio_environment,
]
