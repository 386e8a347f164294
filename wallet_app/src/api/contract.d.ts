// Generated from the API's OpenAPI contract by `make app-types`. Do not edit.
export interface paths {
    "/v1/transactions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_transactions"];
    };
    "/v1/transactions/{transaction_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                transaction_id: string;
            };
            cookie?: never;
        };
        get: operations["get_transaction"];
    };
    "/v1/auth/otp": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["send_code"];
    };
    "/v1/auth/signup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["sign_up"];
    };
    "/v1/auth/login": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["log_in"];
    };
    "/v1/auth/refresh": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["refresh"];
    };
    "/v1/auth/logout": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["log_out"];
    };
    "/v1/cards": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_cards"];
        post: operations["open_card"];
    };
    "/v1/cards/closed": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_closed_cards"];
    };
    "/v1/cards/{card_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                card_id: string;
            };
            cookie?: never;
        };
        get: operations["get_card"];
        delete: operations["close_card"];
        patch: operations["change_card"];
    };
    "/v1/config": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["get_config"];
    };
    "/v1/webhooks/btcpay": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["take_btcpay_event"];
    };
    "/v1/cards/{card_id}/forfeit": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                card_id: string;
            };
            cookie?: never;
        };
        post: operations["forfeit_balance"];
    };
    "/v1/rails": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_rails"];
    };
    "/v1/payment-methods": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_payment_methods"];
        post: operations["add_payment_method"];
    };
    "/v1/payment-methods/{method_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        get: operations["get_payment_method"];
        delete: operations["remove_payment_method"];
        patch: operations["change_payment_method"];
    };
    "/v1/deposits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_deposits"];
        post: operations["create_deposit"];
    };
    "/v1/deposits/{deposit_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                deposit_id: string;
            };
            cookie?: never;
        };
        get: operations["get_deposit"];
    };
    "/v1/deposits/{deposit_id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                deposit_id: string;
            };
            cookie?: never;
        };
        post: operations["cancel_deposit"];
    };
    "/v1/withdrawals": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_withdrawals"];
        post: operations["create_withdrawal"];
    };
    "/v1/withdrawals/{withdrawal_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                withdrawal_id: string;
            };
            cookie?: never;
        };
        get: operations["get_withdrawal"];
    };
    "/v1/withdrawals/{withdrawal_id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                withdrawal_id: string;
            };
            cookie?: never;
        };
        post: operations["cancel_withdrawal"];
    };
    "/v1/holds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_holds"];
    };
    "/v1/account-review": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["get_account_review"];
        post: operations["request_account_review"];
    };
    "/v1/debts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_debts"];
    };
    "/v1/debts/{debt_id}/repay": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                debt_id: string;
            };
            cookie?: never;
        };
        post: operations["repay_debt"];
    };
    "/v1/quotes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["create_quote"];
    };
    "/v1/rates": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_rates"];
    };
    "/v1/currencies": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_currencies"];
    };
    "/validation/api": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["check_api"];
    };
    "/validation/db": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["check_database"];
    };
    "/validation/redis": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["check_redis"];
    };
    "/validation/media": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["check_media_server"];
    };
    "/validation/ready": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["check_ready"];
    };
    "/v1/idempotency-keys/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["get_idempotency_key_status"];
    };
    "/v1/idempotency-keys/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["cancel_idempotency_key"];
    };
    "/v1/limits": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["get_limits"];
    };
    "/v1/live/tickets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["issue_ticket"];
    };
    "/v1/requests": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_requests"];
        post: operations["create_request"];
    };
    "/v1/requests/{request_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        get: operations["get_request"];
    };
    "/v1/requests/{request_id}/pay": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        post: operations["pay_request"];
    };
    "/v1/requests/{request_id}/decline": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        post: operations["decline_request"];
    };
    "/v1/requests/{request_id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        post: operations["cancel_request"];
    };
    "/v1/payment-methods/{method_id}/verify": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        post: operations["verify_payment_method"];
    };
    "/v1/payment-methods/{method_id}/micro-deposits": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        post: operations["resend_micro_deposits"];
    };
    "/v1/payment-methods/{method_id}/debit-authorization": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        get: operations["get_debit_authorization"];
        put: operations["accept_debit_authorization"];
        delete: operations["revoke_debit_authorization"];
    };
    "/v1/payment-methods/card-sessions": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["open_card_session"];
    };
    "/v1/webhooks/moov": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["take_moov_event"];
    };
    "/v1/people/lookup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["look_up_number"];
    };
    "/v1/people/{person_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                person_id: string;
            };
            cookie?: never;
        };
        get: operations["look_up_id"];
    };
    "/v1/people/{person_id}/currencies": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                person_id: string;
            };
            cookie?: never;
        };
        get: operations["list_recipient_currencies"];
    };
    "/v1/people/search": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["search_people"];
    };
    "/v1/people/recent": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_recent_contacts"];
    };
    "/v1/blocks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["list_blocks"];
    };
    "/v1/blocks/{person_id}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                person_id: string;
            };
            cookie?: never;
        };
        put: operations["block_person"];
        delete: operations["unblock_person"];
    };
    "/v1/users/me/picture": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        put: operations["set_picture"];
        delete: operations["delete_picture"];
    };
    "/v1/auth/otp/check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["check_code"];
    };
    "/v1/auth/pin-reset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["begin_pin_reset"];
    };
    "/v1/auth/pin-reset/complete": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["complete_pin_reset"];
    };
    "/v1/transfers/{transaction_id}/refunds": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                transaction_id: string;
            };
            cookie?: never;
        };
        post: operations["refund_payment"];
    };
    "/v1/cards/{card_id}/statements/{month}": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                card_id: string;
                month: string;
            };
            cookie?: never;
        };
        get: operations["get_statement"];
    };
    "/v1/cards/{card_id}/statements/{month}/summary": {
        parameters: {
            query?: never;
            header?: never;
            path: {
                card_id: string;
                month: string;
            };
            cookie?: never;
        };
        get: operations["get_statement_summary"];
    };
    "/v1/transfer-batches": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["create_transfer_batch"];
    };
    "/v1/transfers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["send_money"];
    };
    "/v1/users/me": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["get_profile"];
        patch: operations["change_profile"];
    };
    "/v1/users/me/pin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        put: operations["change_pin"];
    };
    "/v1/users/me/pin/check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["enter_pin"];
    };
    "/v1/users/me/phone": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        put: operations["change_phone"];
    };
    "/v1/users/me/close": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["close_account"];
    };
    "/v1/users/me/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: operations["export_data"];
    };
    "/v1/auth/browser/signup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["sign_up_in_browser"];
    };
    "/v1/auth/browser/login": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["log_in_in_browser"];
    };
    "/v1/auth/browser/pin-reset/complete": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["complete_pin_reset_in_browser"];
    };
    "/v1/auth/browser/refresh": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        post: operations["refresh_in_browser"];
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        Error: {
            code?: number;
            status?: string;
            message?: string;
            errors?: {
                [key: string]: unknown;
            };
        };
        PaginationMetadata: {
            total?: number;
            total_pages?: number;
            first_page?: number;
            last_page?: number;
            page?: number;
            previous_page?: number;
            next_page?: number;
        };
        Money: {
            amount_minor: number;
            currency: string;
        };
        Conversion: {
            send: components["schemas"]["Money"];
            fee: components["schemas"]["Money"];
            receive: components["schemas"]["Money"];
            rate: string;
            mid_rate: string;
        };
        Counterparty: {
            id: string;
            name: string | null;
            phone: string | null;
            picture_url: string | null;
        };
        Transaction: {
            id: string;
            type: "transfer" | "request" | "refund" | "move" | "faucet" | "deposit" | "deposit_return" | "withdrawal" | "withdrawal_return" | "debt_repayment" | "adjustment" | "reversal" | "forfeit";
            sequence: number;
            card_id: string;
            amount_minor: number;
            currency: string;
            balance_after_minor: number;
            note: string | null;
            counterparty_id: string | null;
            conversion: components["schemas"]["Conversion"] | null;
            original_id: string | null;
            request_id: string | null;
            funding_id: string | null;
            created_at: string;
            reference?: string;
            counterparty: components["schemas"]["Counterparty"] | null;
        };
        TransactionList: {
            data: components["schemas"]["Transaction"][];
            next_cursor: string | null;
        };
        Problem: {
            title: string;
            status: number;
            code: "account_busy" | "account_frozen" | "account_not_empty" | "account_under_review" | "already_registered" | "amount_too_large" | "amount_too_small" | "authorization_terms_changed" | "bad_request" | "bad_signature" | "balance_changed" | "balance_limit_exceeded" | "balance_movable" | "batch_rejected" | "body_too_large" | "card_not_empty" | "card_not_found" | "clock_unconfirmed" | "code_invalid" | "conversion_limit_exceeded" | "corridor_closed" | "country_not_served" | "cross_origin" | "currency_not_served" | "daily_limit_exceeded" | "debit_authorization_required" | "debt_outstanding" | "dependency_down" | "deposit_limit_exceeded" | "funding_under_way" | "funding_unfinished" | "idempotency_key_cancelled" | "idempotency_key_required" | "idempotency_key_reused" | "insufficient_funds" | "internal_error" | "invalid_request" | "last_card" | "limits_unavailable" | "malformed_json" | "monthly_limit_exceeded" | "no_card_in_currency" | "not_found" | "not_refundable" | "not_registered" | "not_your_turn" | "nothing_to_review" | "outcome_unknown" | "overloaded" | "payment_limit_exceeded" | "payment_method_disputed" | "payment_method_exists" | "payment_method_not_found" | "payment_method_not_ready" | "payment_method_unfit" | "payments_stopped" | "payout_country_not_served" | "phone_not_mobile" | "phone_opted_out" | "phone_unreachable" | "picture_damaged" | "picture_too_large" | "picture_type_unsupported" | "pictures_unavailable" | "pin_incorrect" | "pin_locked" | "pin_required" | "pin_reset_not_found" | "pin_reset_unapproved" | "pin_reset_waiting" | "pin_too_simple" | "primary_card_needed" | "provider_down" | "provider_refused" | "proxy_not_configured" | "quote_expired" | "quote_mismatch" | "quote_not_found" | "quote_required" | "quote_used" | "rail_stopped" | "rail_unavailable" | "rate_limited" | "rate_unavailable" | "recipient_not_found" | "recipient_unavailable" | "refund_too_large" | "repayment_too_large" | "request_not_pending" | "request_timeout" | "same_card" | "self_block" | "self_payment" | "session_ended" | "sms_unavailable" | "token_expired" | "too_many_cards" | "too_many_deposits_pending" | "too_many_payment_methods" | "too_many_requests_pending" | "unauthenticated" | "unsupported_media_type" | "verification_failed";
            detail: string;
            errors?: {
                [key: string]: string[];
            };
            retry_after_seconds?: number;
            can_return_payments?: boolean;
            can_open_new_account?: boolean;
            left_minor?: number;
            currency?: string;
            results?: {
                [key: string]: unknown;
            }[];
            payment_method_id?: string;
        };
        TransactionInFull: {
            id: string;
            type: "transfer" | "request" | "refund" | "move" | "faucet" | "deposit" | "deposit_return" | "withdrawal" | "withdrawal_return" | "debt_repayment" | "adjustment" | "reversal" | "forfeit";
            sequence: number;
            card_id: string;
            amount_minor: number;
            currency: string;
            balance_after_minor: number;
            note: string | null;
            counterparty_id: string | null;
            conversion: components["schemas"]["Conversion"] | null;
            original_id: string | null;
            request_id: string | null;
            funding_id: string | null;
            created_at: string;
            reference?: string;
            counterparty: components["schemas"]["Counterparty"] | null;
            refunded_minor: number;
            refundable_minor: number;
            refund_ids: string[];
            to_card_id: string | null;
        };
        CodeOrder: {
            phone: string;
            purpose?: "sign_in" | "pin_reset" | "phone_change";
            device_token?: string | null;
        };
        CodeSent: {
            expires_in: number;
        };
        SignUp: {
            phone: string;
            code: string;
            pin: string;
            device_token?: string | null;
            name: string;
        };
        User: {
            id: string;
            phone: string;
            name: string;
            picture_url: string | null;
            country: string;
            time_zone: string;
            sms_receipts: boolean;
            discoverable: boolean;
            created_at: string;
        };
        SignedIn: {
            access_token: string;
            expires_in: number;
            refresh_token: string;
            device_token: string;
            user: components["schemas"]["User"];
        };
        LogIn: {
            phone: string;
            code: string;
            pin: string;
            device_token?: string | null;
        };
        Refresh: {
            refresh_token: string;
        };
        Tokens: {
            access_token: string;
            expires_in: number;
            refresh_token: string;
            device_token: string;
        };
        Card: {
            id: string;
            name: string;
            currency: string;
            balance_minor: number;
            is_primary: boolean;
            created_at: string;
        };
        CardList: {
            data: components["schemas"]["Card"][];
            next_cursor: string | null;
        };
        NewCard: {
            currency?: string;
            name?: string;
        };
        CardInFull: {
            id: string;
            name: string;
            currency: string;
            balance_minor: number;
            is_primary: boolean;
            created_at: string;
            credited_minor: number;
            debited_minor: number;
            closed_at: string | null;
        };
        CardInFullList: {
            data: components["schemas"]["CardInFull"][];
            next_cursor: string | null;
        };
        CardChange: {
            name?: string;
            is_primary?: boolean;
        };
        Brand: {
            name: string;
            legal_name: string;
            color: string;
            logo_url: string;
        };
        SupportContact: {
            url: string | null;
            email: string | null;
            phone: string | null;
        };
        LegalLinks: {
            terms_url: string | null;
            privacy_url: string | null;
        };
        Config: {
            brand: components["schemas"]["Brand"];
            support: components["schemas"]["SupportContact"];
            legal: components["schemas"]["LegalLinks"];
            languages: string[];
            features: string[];
        };
        Forfeit: {
            amount_minor: number;
        };
        Receipt: {
            id: string;
            type: "transfer" | "request" | "refund" | "move" | "faucet" | "deposit" | "deposit_return" | "withdrawal" | "withdrawal_return" | "debt_repayment" | "adjustment" | "reversal" | "forfeit";
            sequence: number;
            card_id: string;
            amount_minor: number;
            currency: string;
            balance_after_minor: number;
            note: string | null;
            counterparty_id: string | null;
            conversion: components["schemas"]["Conversion"] | null;
            original_id: string | null;
            request_id: string | null;
            funding_id: string | null;
            created_at: string;
            reference?: string;
        };
        RailChoice: {
            rail: "bank" | "moov" | "crypto";
            currency: string;
            can_deposit: boolean;
            can_withdraw: boolean;
            method_kinds: string[];
            is_paused: boolean;
            hold_seconds: number;
        };
        RailChoiceList: {
            data: components["schemas"]["RailChoice"][];
            next_cursor: string | null;
        };
        PaymentMethod: {
            id: string;
            kind: "iban" | "bank_account" | "us_bank" | "card";
            last_digits: string;
            rail: string;
            label: string;
            currency: string;
            status: "unverified" | "ready" | "unusable";
            is_default: boolean;
            can_deposit: boolean;
            can_withdraw: boolean;
            created_at: string;
        };
        PaymentMethodList: {
            data: components["schemas"]["PaymentMethod"][];
            next_cursor: string | null;
        };
        NewPaymentMethod: {
            kind: "iban" | "bank_account" | "us_bank" | "card";
            label?: string;
            currency?: string;
            holder_name?: string;
            iban?: string;
            account_number?: string;
            bank_code?: string;
            country?: string;
            routing_number?: string;
            account_type?: "checking" | "savings";
            provider_card_id?: string;
        };
        PaymentMethodChange: {
            label?: string;
            is_default?: true;
        };
        DepositOrder: {
            amount_minor: number;
            currency: string;
            card_id?: string;
            payment_method_id?: string;
            rail?: "bank" | "moov" | "crypto";
        };
        MethodInBrief: {
            id: string;
            kind: "iban" | "bank_account" | "us_bank" | "card";
            last_digits: string;
        };
        CoinAddress: {
            network: string;
            address: string;
            amount: string;
            link: string | null;
        };
        Instructions: {
            holder_name?: string;
            account_number?: string;
            bank_code?: string;
            bank_name?: string;
            checkout_url?: string;
            addresses?: components["schemas"]["CoinAddress"][];
            received_minor?: number;
            due_minor?: number;
        };
        Funding: {
            id: string;
            rail: "bank" | "moov" | "crypto";
            status: "pending" | "unknown" | "settled" | "failed" | "returned";
            reason: string | null;
            card_id: string;
            amount_minor: number;
            settled_minor: number;
            currency: string;
            reference: string;
            payment_method: components["schemas"]["MethodInBrief"] | null;
            instructions: components["schemas"]["Instructions"] | null;
            can_cancel: boolean;
            created_at: string;
            updated_at: string;
            expires_at: string | null;
            hold_seconds?: number;
            held_minor?: number;
            release_at?: string | null;
            returned_minor?: number;
            deferral_reason?: "debt" | "frozen" | "review" | "paused" | "method_disputed" | null;
        };
        FundingList: {
            data: components["schemas"]["Funding"][];
            next_cursor: string | null;
        };
        WithdrawalOrder: {
            amount_minor: number;
            currency: string;
            card_id?: string;
            payment_method_id?: string;
            pin?: string;
        };
        Hold: {
            id: string;
            reason: string;
            funding_id: string | null;
            reference?: string | null;
            amount_minor: number;
            currency: string;
            created_at: string;
            release_at: string | null;
        };
        HoldList: {
            data: components["schemas"]["Hold"][];
            next_cursor: string | null;
        };
        AccountReview: {
            is_under_review: boolean;
            inherits_limits: boolean;
            requested_at: string | null;
        };
        Debt: {
            id: string;
            funding_id: string;
            amount_minor: number;
            outstanding_minor: number;
            written_off_minor?: number;
            currency: string;
            created_at: string;
            reference?: string;
            reason?: string | null;
            card_id?: string;
            funding_direction?: "deposit" | "withdrawal";
            funding_amount_minor?: number;
            funding_created_at?: string;
        };
        DebtList: {
            data: components["schemas"]["Debt"][];
            next_cursor: string | null;
        };
        Repayment: {
            card_id?: string;
            amount_minor?: number;
        };
        QuoteOrder: {
            to?: string;
            to_card_id?: string;
            request_id?: string;
            refund_of?: string;
            currency?: string;
            card_id?: string;
            amount_minor?: number;
            receive_amount_minor?: number;
            receive_currency?: string;
        };
        Quote: {
            send: components["schemas"]["Money"];
            fee: components["schemas"]["Money"];
            receive: components["schemas"]["Money"];
            rate: string;
            mid_rate: string;
            id: string;
            card_id: string;
            recipient_id: string;
            expires_at: string;
            expires_in: number;
        };
        Rate: {
            base: string;
            currency: string;
            rate: string;
            source: string;
            as_of: string;
            unavailable: string | null;
        };
        RateList: {
            data: components["schemas"]["Rate"][];
            next_cursor: string | null;
        };
        CurrencyInfo: {
            code: string;
            name: string;
            exponent: number;
            is_served: boolean;
        };
        CurrencyInfoList: {
            data: components["schemas"]["CurrencyInfo"][];
            next_cursor: string | null;
        };
        Health: {
            status: string;
        };
        IdempotencyKeyStatus: {
            status: "completed" | "cancelled" | "unused";
            response: {
                [key: string]: unknown;
            } | null;
        };
        IdempotencyKey: {
            key: string;
        };
        Allowance: {
            max_minor: number | null;
            used_minor: number;
            left_minor: number | null;
            frees_at: string | null;
            frees_minor: number;
            fits_at: string | null;
        };
        NextTier: {
            name: string;
            payment_max_minor: number | null;
            day_max_minor: number | null;
            month_max_minor: number | null;
            balance_max_minor: number | null;
            conversion_day_max_minor: number | null;
            conversion_month_max_minor: number | null;
            instructions: string;
        };
        Limits: {
            tier: string;
            currency: string;
            payment: components["schemas"]["Allowance"];
            day: components["schemas"]["Allowance"];
            month: components["schemas"]["Allowance"];
            balance: components["schemas"]["Allowance"];
            conversion_day: components["schemas"]["Allowance"];
            conversion_month: components["schemas"]["Allowance"];
            without_pin: components["schemas"]["Allowance"];
            outgoing_frozen: boolean;
            incoming_frozen: boolean;
            in_debt: boolean;
            next_tier: components["schemas"]["NextTier"] | null;
        };
        LiveTicket: {
            ticket: string;
            url: string;
            expires_in: number;
            lease_seconds: number;
        };
        RequestOrder: {
            from: string;
            amount_minor: number;
            currency: string;
            note?: string | null;
        };
        MoneyRequest: {
            id: string;
            reference?: string;
            status: "pending" | "paid" | "declined" | "cancelled" | "expired";
            direction: "incoming" | "outgoing";
            counterparty_id: string;
            amount_minor: number;
            currency: string;
            note: string | null;
            transaction_id: string | null;
            created_at: string;
            expires_at: string;
        };
        MoneyRequestInFull: {
            id: string;
            reference?: string;
            status: "pending" | "paid" | "declined" | "cancelled" | "expired";
            direction: "incoming" | "outgoing";
            counterparty_id: string;
            amount_minor: number;
            currency: string;
            note: string | null;
            transaction_id: string | null;
            created_at: string;
            expires_at: string;
            counterparty: components["schemas"]["Counterparty"];
        };
        MoneyRequestInFullList: {
            data: components["schemas"]["MoneyRequestInFull"][];
            next_cursor: string | null;
        };
        Payment: {
            card_id?: string;
            quote_id?: string;
            pin?: string | null;
        };
        Verification: {
            amounts_minor: number[];
        };
        DebitAuthorization: {
            terms_digest: string;
            terms: string;
            accepted_at: string | null;
        };
        DebitAuthorizationAcceptance: {
            terms_digest: string;
        };
        CardSession: {
            script_url: string;
            url: string;
            account_id: string;
            access_token: string;
            expires_at: string;
            recovered_methods: components["schemas"]["PaymentMethod"][];
        };
        OtherUser: {
            id: string;
            name: string;
            phone: string;
            picture_url: string | null;
            is_contact: boolean;
            is_blocked: boolean;
        };
        RecipientCurrency: {
            code: string;
            is_primary: boolean;
        };
        RecipientCurrencyList: {
            data: components["schemas"]["RecipientCurrency"][];
            next_cursor: string | null;
        };
        OtherUserList: {
            data: components["schemas"]["OtherUser"][];
            next_cursor: string | null;
        };
        Contact: {
            id: string;
            name: string;
            phone: string;
            picture_url: string | null;
            is_contact: boolean;
            is_blocked: boolean;
            last_transaction_at: string;
        };
        ContactList: {
            data: components["schemas"]["Contact"][];
            next_cursor: string | null;
        };
        CodeCheck: {
            phone: string;
            code: string;
            device_token?: string | null;
            purpose?: "sign_in" | "pin_reset";
        };
        PinReset: {
            requested_at: string;
            ready_at: string;
            expires_at: string;
            awaits_approval: boolean;
            is_approved: boolean;
        };
        CheckedCode: {
            is_registered: boolean;
            pin_reset: components["schemas"]["PinReset"] | null;
        };
        ResetProof: {
            phone: string;
            code: string;
            device_token?: string | null;
        };
        ResetCompletion: {
            phone: string;
            code: string;
            device_token?: string | null;
            new_pin: string;
            name?: string;
            keep_account?: boolean;
        };
        RefundOrder: {
            card_id?: string;
            quote_id?: string;
            pin?: string | null;
            amount_minor?: number;
            note?: string | null;
        };
        CardStatement: {
            issuer_name: string;
            card_id: string;
            card_name: string;
            currency: string;
            holder_name: string;
            holder_phone: string;
            month: string;
            time_zone: string;
            starts_at: string;
            ends_at: string;
            issued_at: string;
            is_complete: boolean;
            opening_balance_minor: number;
            money_in_minor: number;
            money_out_minor: number;
            closing_balance_minor: number;
            lines: components["schemas"]["Transaction"][];
        };
        CardStatementSummary: {
            issuer_name: string;
            card_id: string;
            card_name: string;
            currency: string;
            holder_name: string;
            holder_phone: string;
            month: string;
            time_zone: string;
            starts_at: string;
            ends_at: string;
            issued_at: string;
            is_complete: boolean;
            opening_balance_minor: number;
            money_in_minor: number;
            money_out_minor: number;
            closing_balance_minor: number;
            line_count: number;
        };
        BatchTransfer: {
            to: string;
            amount_minor: number;
            currency: string;
            note?: string | null;
        };
        TransferBatchOrder: {
            transfers: components["schemas"]["BatchTransfer"][];
            all_or_nothing?: boolean;
            card_id?: string;
            pin?: string | null;
        };
        BatchTransferResult: {
            status: "completed" | "rejected" | "skipped";
            transaction_id?: string;
            code?: string;
        };
        TransferBatch: {
            completed_count: number;
            rejected_count: number;
            results: components["schemas"]["BatchTransferResult"][];
        };
        TransferOrder: {
            card_id?: string;
            quote_id?: string;
            pin?: string | null;
            to?: string;
            to_card_id?: string;
            amount_minor?: number;
            currency?: string;
            note?: string | null;
        };
        Profile: {
            id: string;
            phone: string;
            name: string;
            picture_url: string | null;
            country: string;
            time_zone: string;
            sms_receipts: boolean;
            discoverable: boolean;
            created_at: string;
            pending_name: string | null;
            pin_reset: components["schemas"]["PinReset"] | null;
        };
        ProfileChange: {
            name?: string;
            time_zone?: string;
            sms_receipts?: boolean;
            discoverable?: boolean;
        };
        PinChange: {
            pin: string;
            new_pin: string;
        };
        PinProof: {
            pin: string;
        };
        PhoneChange: {
            pin: string;
            phone: string;
            code: string;
        };
        AccountClosure: {
            pin: string;
            return_payments?: boolean;
        };
        BrowserSession: {
            access_token: string;
            expires_in: number;
            user_id: string;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    list_transactions: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
                card_id?: string;
                with?: string;
                type?: "transfer" | "request" | "refund" | "move" | "faucet" | "deposit" | "deposit_return" | "withdrawal" | "withdrawal_return" | "debt_repayment" | "adjustment" | "reversal" | "forfeit";
                q?: string;
                since?: string;
                until?: string;
                after?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TransactionList"];
                };
            };
        };
    };
    get_transaction: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                transaction_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TransactionInFull"];
                };
            };
        };
    };
    send_code: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CodeOrder"];
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CodeSent"];
                };
            };
        };
    };
    sign_up: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SignUp"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignedIn"];
                };
            };
        };
    };
    log_in: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LogIn"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignedIn"];
                };
            };
        };
    };
    refresh: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Refresh"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tokens"];
                };
            };
        };
    };
    log_out: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    list_cards: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardList"];
                };
            };
        };
    };
    open_card: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["NewCard"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardInFull"];
                };
            };
        };
    };
    list_closed_cards: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardInFullList"];
                };
            };
        };
    };
    get_card: {
        parameters: {
            query?: {
                include_closed?: boolean;
            };
            header?: never;
            path: {
                card_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardInFull"];
                };
            };
        };
    };
    close_card: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                card_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_card: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                card_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["CardChange"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardInFull"];
                };
            };
        };
    };
    get_config: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Config"];
                };
            };
        };
    };
    take_btcpay_event: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    forfeit_balance: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path: {
                card_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Forfeit"];
            };
        };
        responses: {
            201: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipt"];
                };
            };
        };
    };
    list_rails: {
        parameters: {
            query?: {
                currency?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RailChoiceList"];
                };
            };
        };
    };
    list_payment_methods: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PaymentMethodList"];
                };
            };
        };
    };
    add_payment_method: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewPaymentMethod"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PaymentMethod"];
                };
            };
        };
    };
    get_payment_method: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PaymentMethod"];
                };
            };
        };
    };
    remove_payment_method: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_payment_method: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["PaymentMethodChange"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PaymentMethod"];
                };
            };
        };
    };
    list_deposits: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
                status?: "pending" | "unknown" | "settled" | "failed" | "returned";
                is_open?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FundingList"];
                };
            };
        };
    };
    create_deposit: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["DepositOrder"];
            };
        };
        responses: {
            201: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Funding"];
                };
            };
        };
    };
    get_deposit: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                deposit_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Funding"];
                };
            };
        };
    };
    cancel_deposit: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                deposit_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Funding"];
                };
            };
        };
    };
    list_withdrawals: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
                status?: "pending" | "unknown" | "settled" | "failed" | "returned";
                is_open?: boolean;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["FundingList"];
                };
            };
        };
    };
    create_withdrawal: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WithdrawalOrder"];
            };
        };
        responses: {
            201: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Funding"];
                };
            };
        };
    };
    get_withdrawal: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                withdrawal_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Funding"];
                };
            };
        };
    };
    cancel_withdrawal: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                withdrawal_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Funding"];
                };
            };
        };
    };
    list_holds: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["HoldList"];
                };
            };
        };
    };
    get_account_review: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AccountReview"];
                };
            };
        };
    };
    request_account_review: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["AccountReview"];
                };
            };
        };
    };
    list_debts: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DebtList"];
                };
            };
        };
    };
    repay_debt: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path: {
                debt_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Repayment"];
            };
        };
        responses: {
            200: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Debt"];
                };
            };
        };
    };
    create_quote: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["QuoteOrder"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Quote"];
                };
            };
        };
    };
    list_rates: {
        parameters: {
            query?: {
                base?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RateList"];
                };
            };
        };
    };
    list_currencies: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CurrencyInfoList"];
                };
            };
        };
    };
    check_api: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    check_database: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    check_redis: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    check_media_server: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    check_ready: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Health"];
                };
            };
        };
    };
    get_idempotency_key_status: {
        parameters: {
            query: {
                key: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IdempotencyKeyStatus"];
                };
            };
        };
    };
    cancel_idempotency_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["IdempotencyKey"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["IdempotencyKeyStatus"];
                };
            };
        };
    };
    get_limits: {
        parameters: {
            query?: {
                amount_minor?: number;
                currency?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Limits"];
                };
            };
        };
    };
    issue_ticket: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["LiveTicket"];
                };
            };
        };
    };
    list_requests: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
                direction?: "incoming" | "outgoing";
                status?: "pending" | "paid" | "declined" | "cancelled" | "expired";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MoneyRequestInFullList"];
                };
            };
        };
    };
    create_request: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RequestOrder"];
            };
        };
        responses: {
            201: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MoneyRequest"];
                };
            };
        };
    };
    get_request: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MoneyRequestInFull"];
                };
            };
        };
    };
    pay_request: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Payment"];
            };
        };
        responses: {
            200: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MoneyRequest"];
                };
            };
        };
    };
    decline_request: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MoneyRequest"];
                };
            };
        };
    };
    cancel_request: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                request_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["MoneyRequest"];
                };
            };
        };
    };
    verify_payment_method: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Verification"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PaymentMethod"];
                };
            };
        };
    };
    resend_micro_deposits: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PaymentMethod"];
                };
            };
        };
    };
    get_debit_authorization: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DebitAuthorization"];
                };
            };
        };
    };
    accept_debit_authorization: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["DebitAuthorizationAcceptance"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["DebitAuthorization"];
                };
            };
        };
    };
    revoke_debit_authorization: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                method_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    open_card_session: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardSession"];
                };
            };
        };
    };
    take_moov_event: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    look_up_number: {
        parameters: {
            query: {
                phone: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OtherUser"];
                };
            };
        };
    };
    look_up_id: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                person_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OtherUser"];
                };
            };
        };
    };
    list_recipient_currencies: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                person_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["RecipientCurrencyList"];
                };
            };
        };
    };
    search_people: {
        parameters: {
            query: {
                q: string;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OtherUserList"];
                };
            };
        };
    };
    list_recent_contacts: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ContactList"];
                };
            };
        };
    };
    list_blocks: {
        parameters: {
            query?: {
                limit?: number;
                cursor?: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["OtherUserList"];
                };
            };
        };
    };
    block_person: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                person_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    unblock_person: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                person_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    set_picture: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "multipart/form-data": {
                    file: string;
                };
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
        };
    };
    delete_picture: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
        };
    };
    check_code: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CodeCheck"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CheckedCode"];
                };
            };
        };
    };
    begin_pin_reset: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ResetProof"];
            };
        };
        responses: {
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PinReset"];
                };
            };
        };
    };
    complete_pin_reset: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ResetCompletion"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["SignedIn"];
                };
            };
        };
    };
    refund_payment: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path: {
                transaction_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["RefundOrder"];
            };
        };
        responses: {
            201: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipt"];
                };
            };
        };
    };
    get_statement: {
        parameters: {
            query?: {
                format?: "json" | "csv" | "pdf";
            };
            header?: never;
            path: {
                card_id: string;
                month: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "text/csv": string;
                    "application/pdf": string;
                    "application/json": components["schemas"]["CardStatement"];
                };
            };
        };
    };
    get_statement_summary: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                card_id: string;
                month: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CardStatementSummary"];
                };
            };
        };
    };
    create_transfer_batch: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TransferBatchOrder"];
            };
        };
        responses: {
            201: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TransferBatch"];
                };
            };
        };
    };
    send_money: {
        parameters: {
            query?: never;
            header: {
                "Idempotency-Key": string;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TransferOrder"];
            };
        };
        responses: {
            201: {
                headers: {
                    "Idempotent-Replayed"?: string;
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Receipt"];
                };
            };
        };
    };
    get_profile: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"];
                };
            };
        };
    };
    change_profile: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["ProfileChange"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"];
                };
            };
        };
    };
    change_pin: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PinChange"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    enter_pin: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PinProof"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    change_phone: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PhoneChange"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Profile"];
                };
            };
        };
    };
    close_account: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["AccountClosure"];
            };
        };
        responses: {
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
        };
    };
    export_data: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": Record<string, never>;
                };
            };
        };
    };
    sign_up_in_browser: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["SignUp"];
            };
        };
        responses: {
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BrowserSession"];
                };
            };
        };
    };
    log_in_in_browser: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["LogIn"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BrowserSession"];
                };
            };
        };
    };
    complete_pin_reset_in_browser: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ResetCompletion"];
            };
        };
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BrowserSession"];
                };
            };
        };
    };
    refresh_in_browser: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["BrowserSession"];
                };
            };
        };
    };
}
