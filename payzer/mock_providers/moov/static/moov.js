// A mock of Moov.js. Its `moov-card-link` element keeps the card fields in a cross-origin iframe.
(() => {
  const frameUrl = new URL("card-fields.html", document.currentScript.src);

  class CardLink extends HTMLElement {
    #frame = document.createElement("iframe");

    connectedCallback() {
      Object.assign(this.#frame, { src: frameUrl, title: "Card fields" });
      this.#frame.style = "display: block; width: 100%; height: 148px; border: 0";
      this.append(this.#frame);
      addEventListener("message", ({ source, data }) => {
        if (source !== this.#frame.contentWindow) return;
        if (data.isEnterPressed) this.onEnterKeyPress?.();
        else if (data.card) this.onSuccess?.(data.card);
        else this.onError?.(data.error);
      });
    }

    submit() {
      const { oauthToken, accountID, holderName } = this;
      this.#frame.contentWindow.postMessage({ oauthToken, accountID, holderName }, frameUrl.origin);
    }
  }

  customElements.define("moov-card-link", CardLink);
})();
