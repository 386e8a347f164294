"""The blueprints of all mock providers."""

from payzer.mock_providers.bank.routes import routes as bank_routes
from payzer.mock_providers.btcpay.routes import routes as btcpay_routes
from payzer.mock_providers.cloudinary.routes import routes as cloudinary_routes
from payzer.mock_providers.faucet.routes import routes as faucet_routes
from payzer.mock_providers.home.routes import routes as home_routes
from payzer.mock_providers.moov.routes import routes as moov_routes
from payzer.mock_providers.rails.routes import routes as rails_routes
from payzer.mock_providers.rates.routes import routes as rates_routes
from payzer.mock_providers.twilio.routes import routes as twilio_routes

BLUEPRINTS = [
    bank_routes,
    btcpay_routes,
    cloudinary_routes,
    faucet_routes,
    home_routes,
    moov_routes,
    rails_routes,
    rates_routes,
    twilio_routes,
]
