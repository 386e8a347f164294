"""The explicit list of the back office's pages."""

from api_server.backoffice.views import (
    approvals,
    bank,  # noqa: F401 - adds an action to `funding.suspense_page`
    corrections,
    credit_risk,
    funding,
    fx,
    overview,
    pin_resets,
    renames,
    sms,
    staff,
    switches,
    tiers,
    transactions,
    users,
)

PAGES = [
    approvals.approvals_page,
    corrections.corrections_page,
    credit_risk.account_links_page,
    credit_risk.debts_page,
    credit_risk.holds_page,
    funding.invoices_page,
    funding.payouts_page,
    funding.suspense_page,
    fx.markets_page,
    fx.pricing_page,
    fx.rates_page,
    overview.overview_page,
    pin_resets.pin_resets_page,
    renames.renames_page,
    sms.failed_sms_page,
    staff.staff_page,
    staff.staff_log_page,
    switches.switches_page,
    tiers.tiers_page,
    transactions.transaction_page,
    users.search_page,
    users.user_page,
]
