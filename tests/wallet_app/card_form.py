def fill_card_form(app, card_number):
    """Open the hosted card form and fill it. Return the locator of the provider's iframe."""
    app.click_button("Enter card details")
    fields = app.page.frame_locator("[title='Card details']").frame_locator("iframe")
    values = {"Expiry date": "8/39", "Security code": "123", "ZIP code": "80301"}
    for label, text in (values | {"Card number": card_number}).items():
        fields.get_by_label(label).fill(text)
    return fields
