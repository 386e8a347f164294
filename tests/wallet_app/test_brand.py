from playwright.sync_api import expect


def test_sign_in_screen_shows_the_operators_brand(harness, browser):
    with harness.start_api(brand_name="Kite & Co", brand_color="#0a7d70") as url:
        page = browser.open_page()
        page.goto(f"{url}/app/")
        expect(page.locator(".brand").first).to_have_text("Kite & Co")
        expect(page.get_by_role("button", name="Continue")).to_have_css(
            "background-color", "rgb(10, 125, 112)"
        )
        page.wait_for_load_state()
        assert page.locator(".brand img").first.evaluate("image => image.naturalWidth") > 0
