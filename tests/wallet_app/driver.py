"""A page object that locates the app's controls by their accessible names."""

import re

from playwright.sync_api import expect

from tests.support.harness import PIN


class AppDriver:
    def __init__(self, harness, page):
        self.harness, self.page = harness, page

    def log_in_with_api(self, user):
        """Log the browser in through the API, and give `user`'s client the same session."""
        code = user.get_code(self.harness.sandbox, user.phone)
        response = self.page.request.post(
            f"{self.harness.stack.api_url}/v1/auth/browser/login",
            data={"phone": user.phone, "code": code, "pin": PIN},
        )
        user.tokens = response.json()

    def open_path(self, path):
        self.page.goto(f"{self.harness.stack.api_url}/app{path}")

    def open_tab(self, path="/"):
        tab = AppDriver(self.harness, self.page.context.new_page())
        tab.open_path(path)
        return tab

    def get_button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).last

    def click_button(self, name):
        self.get_button(name).click()

    def click_link(self, name):
        """Click the first link whose accessible name starts with `name`."""
        self.page.get_by_role("link", name=re.compile(rf"^{re.escape(name)}(?!\w)")).first.click()

    def get_field(self, label):
        return self.page.get_by_label(re.compile(f"^{re.escape(label)}( in [A-Z]{{3}})?$"))

    def fill_field(self, label, text):
        self.get_field(label).fill(text)

    def expect_text(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def expect_sign_in(self):
        expect(self.get_field("Phone number")).to_be_visible()

    def get_latest_otp(self, phone):
        messages = self.harness.sandbox.request_json("GET", "/sms", params={"to": phone})["data"]
        return next(sms["body"][:6] for sms in messages if sms["body"][:6].isdigit())

    def verify_phone(self, phone):
        self.fill_field("Phone number", phone)
        self.click_button("Continue")
        self.expect_text("Check your texts")
        self.fill_field("Code", self.get_latest_otp(phone))

    def fill_new_pin(self, label, pin):
        self.fill_field(label, pin)
        self.fill_field("Type it again", pin)

    def enter_reset_otp(self, phone):
        """On the PIN reset screen, request an OTP and enter it."""
        self.click_button("Text me a code")
        expect(self.get_field("Code")).to_be_visible()
        self.fill_field("Code", self.get_latest_otp(phone))

    def get_row(self, text):
        return self.page.get_by_role("main").get_by_role("listitem").filter(has_text=text)

    def expect_no_text(self, text):
        expect(self.page.get_by_text(text)).to_have_count(0)

    def sign_up(self, phone, name):
        self.verify_phone(phone)
        self.fill_field("Your name", name)
        self.fill_new_pin("Choose a PIN", PIN)
        self.click_button("Open account")
        self.expect_text(f"Hi, {name.split()[0]}")

    def review_payment(self, amount):
        """On the send screen, enter `amount` and open the Review sheet."""
        self.fill_field("You send", amount)
        self.click_button("Review")

    def dump_storage(self):
        """Return localStorage, sessionStorage and the script-readable cookies as JSON."""
        return self.page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")
