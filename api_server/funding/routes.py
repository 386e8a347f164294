from api_server.funding import methods, queries, service
from api_server.funding.method_schemas import NewPaymentMethod, PaymentMethod, PaymentMethodChange
from api_server.funding.records import (
    AccountReviewStatus,
    DebtRecord,
    DepositRequest,
    FundingPageRequest,
    FundingSummary,
    HoldRecord,
    PaymentMethodRecord,
    PaymentMethodRequest,
    PaymentMethodUpdate,
    RailOption,
    RailRequest,
    RepaymentRequest,
    WithdrawalRequest,
)
from api_server.funding.schemas import (
    AccountReview,
    Debt,
    DepositOrder,
    Funding,
    FundingQuery,
    Hold,
    PositionQuery,
    RailChoice,
    RailQuery,
    Repayment,
    WithdrawalOrder,
)
from api_server.infrastructure.database import FunctionResult
from api_server.web.authentication import Access, get_principal
from api_server.web.idempotency import get_idempotent_call
from api_server.web.pagination import Page, PageRequest, build_list_schema, build_record_page
from api_server.web.routing import Routes
from shared.error_codes import ErrorCode

routes = Routes("funding", "Payment methods, deposits, withdrawals, holds and debts.")
PROVIDER_ERRORS = (
    ErrorCode.RAIL_UNAVAILABLE,
    ErrorCode.PROVIDER_DOWN,
    ErrorCode.PROVIDER_REFUSED,
)
_ORDER_ERRORS = (
    ErrorCode.CARD_NOT_FOUND,
    ErrorCode.NO_CARD_IN_CURRENCY,
    ErrorCode.RAIL_UNAVAILABLE,
    ErrorCode.RAIL_STOPPED,
    ErrorCode.PAYMENT_METHOD_NOT_FOUND,
    ErrorCode.PAYMENT_METHOD_UNFIT,
    ErrorCode.PAYMENT_METHOD_NOT_READY,
    ErrorCode.ACCOUNT_FROZEN,
    ErrorCode.ACCOUNT_UNDER_REVIEW,
    ErrorCode.LIMITS_UNAVAILABLE,
)


@routes.declare_route(
    "GET /v1/rails", Access.USER, query=RailQuery, response=build_list_schema(RailChoice)
)
def list_rails(query: RailRequest) -> Page[RailOption]:
    """List the available payment rails. The list always has one page."""
    return Page(service.list_rail_options(get_principal().user_id, query.currency), None)


@routes.declare_route(
    "GET /v1/payment-methods", Access.USER, response=build_list_schema(PaymentMethod)
)
def list_payment_methods() -> Page[PaymentMethodRecord]:
    """List your payment methods, defaults first. The list always has one page."""
    return Page(methods.list_methods(get_principal().user_id), None)


@routes.declare_route(
    "POST /v1/payment-methods",
    Access.USER,
    body=NewPaymentMethod,
    status=201,
    response=PaymentMethod,
    errors=[
        *PROVIDER_ERRORS,
        ErrorCode.PAYMENT_METHOD_EXISTS,
        ErrorCode.PAYMENT_METHOD_DISPUTED,
        ErrorCode.TOO_MANY_PAYMENT_METHODS,
        ErrorCode.CURRENCY_NOT_SERVED,
        ErrorCode.PAYOUT_COUNTRY_NOT_SERVED,
    ],
)
def add_payment_method(request: PaymentMethodRequest) -> PaymentMethodRecord:
    """Add a bank account, or a card from a card session. A `us_bank` must then be verified."""
    return methods.add_method(get_principal().user_id, request)


@routes.declare_route("GET /v1/payment-methods/<id:method_id>", Access.USER, response=PaymentMethod)
def get_payment_method(method_id: str) -> PaymentMethodRecord:
    """Read one of your payment methods."""
    return methods.find_method(get_principal().user_id, method_id)


@routes.declare_route(
    "PATCH /v1/payment-methods/<id:method_id>",
    Access.USER,
    body=PaymentMethodChange,
    response=PaymentMethod,
)
def change_payment_method(changes: PaymentMethodUpdate, method_id: str) -> PaymentMethodRecord:
    """Label a payment method, or make it the default in its currency."""
    return methods.update_method(get_principal().user_id, method_id, changes)


@routes.declare_route(
    "DELETE /v1/payment-methods/<id:method_id>",
    Access.USER,
    status=204,
    errors=[*PROVIDER_ERRORS, ErrorCode.FUNDING_UNFINISHED],
)
def remove_payment_method(method_id: str) -> None:
    """Remove a payment method, here and at its provider."""
    methods.remove_method(get_principal().user_id, method_id)


@routes.declare_route(
    "POST /v1/deposits",
    Access.USER_CHECKED_IN_SQL,
    body=DepositOrder,
    status=201,
    response=Funding,
    idempotent=True,
    errors=[
        *(*_ORDER_ERRORS, *PROVIDER_ERRORS),
        ErrorCode.TOO_MANY_DEPOSITS_PENDING,
        ErrorCode.BALANCE_LIMIT_EXCEEDED,
        ErrorCode.DEPOSIT_LIMIT_EXCEEDED,
        ErrorCode.CURRENCY_NOT_SERVED,
        ErrorCode.DEBIT_AUTHORIZATION_REQUIRED,
    ],
)
def create_deposit(request: DepositRequest) -> FunctionResult:
    """Add money. `moov` draws on a payment method; the other rails return `instructions`."""
    return service.create_deposit(get_idempotent_call(), request)


@routes.declare_route(
    "GET /v1/deposits", Access.USER, query=FundingQuery, response=build_list_schema(Funding)
)
def list_deposits(query: FundingPageRequest) -> Page[FundingSummary]:
    """List your deposits, newest first."""
    return build_record_page(
        queries.list_user_fundings(get_principal().user_id, "deposit", query), query.limit
    )


@routes.declare_route("GET /v1/deposits/<id:deposit_id>", Access.USER, response=Funding)
def get_deposit(deposit_id: str) -> FundingSummary:
    """Read one of your deposits."""
    return queries.get_funding(get_principal().user_id, "deposit", deposit_id)


@routes.declare_route(
    "POST /v1/deposits/<id:deposit_id>/cancel",
    Access.USER,
    response=Funding,
    errors=[ErrorCode.FUNDING_UNDER_WAY],
)
def cancel_deposit(deposit_id: str) -> FundingSummary:
    """Cancel a deposit that you have not paid. Money that comes anyway is still credited."""
    return queries.cancel_funding(get_principal().user_id, "deposit", deposit_id)


@routes.declare_route(
    "POST /v1/withdrawals",
    Access.USER_CHECKED_IN_SQL,
    body=WithdrawalOrder,
    status=201,
    response=Funding,
    idempotent=True,
    errors=[
        *_ORDER_ERRORS,
        ErrorCode.PIN_REQUIRED,
        ErrorCode.PIN_INCORRECT,
        ErrorCode.PIN_LOCKED,
        ErrorCode.INSUFFICIENT_FUNDS,
        ErrorCode.DEBT_OUTSTANDING,
        ErrorCode.PAYMENT_LIMIT_EXCEEDED,
        ErrorCode.DAILY_LIMIT_EXCEEDED,
        ErrorCode.MONTHLY_LIMIT_EXCEEDED,
        ErrorCode.PAYMENTS_STOPPED,
        ErrorCode.PAYOUT_COUNTRY_NOT_SERVED,
        ErrorCode.CORRIDOR_CLOSED,
    ],
)
def create_withdrawal(request: WithdrawalRequest) -> FunctionResult:
    """Send money to one of your payment methods. It leaves the card now, and is held."""
    return service.create_withdrawal(get_idempotent_call(), request)


@routes.declare_route(
    "GET /v1/withdrawals", Access.USER, query=FundingQuery, response=build_list_schema(Funding)
)
def list_withdrawals(query: FundingPageRequest) -> Page[FundingSummary]:
    """List your withdrawals, newest first."""
    return build_record_page(
        queries.list_user_fundings(get_principal().user_id, "withdrawal", query), query.limit
    )


@routes.declare_route("GET /v1/withdrawals/<id:withdrawal_id>", Access.USER, response=Funding)
def get_withdrawal(withdrawal_id: str) -> FundingSummary:
    """Read one of your withdrawals."""
    return queries.get_funding(get_principal().user_id, "withdrawal", withdrawal_id)


@routes.declare_route(
    "POST /v1/withdrawals/<id:withdrawal_id>/cancel",
    Access.USER,
    response=Funding,
    errors=[ErrorCode.FUNDING_UNDER_WAY],
)
def cancel_withdrawal(withdrawal_id: str) -> FundingSummary:
    """Cancel a withdrawal that has not yet gone to the bank. Idempotent."""
    return queries.cancel_funding(get_principal().user_id, "withdrawal", withdrawal_id)


@routes.declare_route(
    "GET /v1/holds", Access.USER, query=PositionQuery, response=build_list_schema(Hold)
)
def list_holds(query: PageRequest) -> Page[HoldRecord]:
    """List your money that is on hold, newest first, with its release times."""
    return build_record_page(service.list_holds(get_principal().user_id, query), query.limit)


@routes.declare_route("GET /v1/account-review", Access.USER, response=AccountReview)
def get_account_review() -> AccountReviewStatus:
    """Read whether a link to another account restricts yours."""
    return queries.get_account_review(get_principal().user_id)


@routes.declare_route(
    "POST /v1/account-review",
    Access.USER,
    response=AccountReview,
    errors=[ErrorCode.NOTHING_TO_REVIEW],
)
def request_account_review() -> AccountReviewStatus:
    """Ask staff to lift those restrictions, as when your number is recycled. Idempotent."""
    return queries.request_account_review(get_principal().user_id)


@routes.declare_route(
    "GET /v1/debts", Access.USER, query=PositionQuery, response=build_list_schema(Debt)
)
def list_debts(query: PageRequest) -> Page[DebtRecord]:
    """List what you owe or owed, newest first. While any is outstanding you cannot send money."""
    return build_record_page(service.list_debts(get_principal().user_id, query), query.limit)


@routes.declare_route(
    "POST /v1/debts/<id:debt_id>/repay",
    Access.USER_CHECKED_IN_SQL,
    body=Repayment,
    response=Debt,
    idempotent=True,
    errors=[
        ErrorCode.CARD_NOT_FOUND,
        ErrorCode.NO_CARD_IN_CURRENCY,
        ErrorCode.REPAYMENT_TOO_LARGE,
        ErrorCode.INSUFFICIENT_FUNDS,
    ],
)
def repay_debt(request: RepaymentRequest, debt_id: str) -> FunctionResult:
    """Repay from a card. A deposit in the debt's currency repays it by itself."""
    return queries.repay_debt(get_idempotent_call(), debt_id, request)
