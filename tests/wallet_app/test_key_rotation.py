import secrets

import jwt


def test_signing_key_rotation_refreshes_access_token(ada, open_app):
    app = open_app(ada)
    app.expect_text("$400.00")
    claims = jwt.decode(ada.tokens["access_token"], options={"verify_signature": False})
    retired_token = jwt.encode(claims, jwt.Key.from_secret(secrets.token_hex(32), "HS256"), "HS256")
    app.page.route(
        "**/v1/transactions?*",
        lambda route: route.continue_(
            headers=route.request.headers | {"authorization": f"Bearer {retired_token}"}
        ),
        times=1,
    )
    with app.page.expect_response("**/v1/auth/browser/refresh"):
        app.click_link("Activity")
    app.expect_text("Play money")
