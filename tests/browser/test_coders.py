"""Two people answer one spot check in their own browsers, and settle where they differ."""

from playwright.sync_api import expect

from tests.support.piles import TRUTH, texts_of
from tests.support.serving import serving

C = "/classifiers/pets"
KEYS = {"cats": "1", "dogs": "2", None: "0"}
OWNER = {"Authorization": "Bearer a long password"}


def test_two_coders_answer_unseen_and_settle(folder_url, open_page, accessible):
    with serving(folder_url, SORTWELL_PASSWORD="a long password") as site:
        owner = open_page(site, extra_http_headers=OWNER)
        examples = sorted(texts_of(60, 0, ("cats", "dogs")).items(), key=lambda each: each[1])
        rows = [{"text": f"my {text}", "category": name} for text, name in examples]
        owner.request.post("/classifiers", data={"id": "pets", "algorithm": "linear"})
        owner.request.post(f"{C}/documents", data=rows + [{"text": text} for text in TRUTH])
        owner.request.post(f"{C}/train")
        owner.goto(f"{C}/checks")
        owner.get_by_label("Texts to draw").fill("24")
        owner.get_by_label("Coders").fill("2")
        owner.get_by_role("button", name="Start a spot check").click()
        expect(owner.locator("#agreement")).to_contain_text("2 coders have yet to begin")
        texts = [each["text"] for each in owner.request.get(owner.url).json()["documents"]]
        right = "".join(KEYS[TRUTH[text]] for text in texts)
        wrong = "".join("1" if key == "2" else "2" for key in right)

        def begin(name, width):
            page = open_page(site, viewport={"width": width, "height": 800})
            page.goto(
                owner.request.post(f"{C}/keys", data={"scope": "teach", "name": name}).json()["share_href"]
            )
            expect(page.locator("#agreement")).to_contain_text(f"You answer as {name}")
            expect(page.locator("[data-part=text]")).to_have_text(texts[0])
            return page

        ana = begin("Ana", 1200)
        ana.keyboard.type(right)
        expect(ana.locator("#ending")).to_contain_text("24 texts wait for another coder")
        ben = begin("Ben", 375)
        ben.keyboard.type(wrong[:3] + "u" + right[2:10])
        expect(ben.locator("#agreement")).to_contain_text("14 texts left")
        expect(ben.locator("main")).not_to_contain_text("alpha")
        accessible(ben)
        ben.reload()
        expect(ben.locator("[data-part=text]")).to_have_text(texts[10])
        ben.keyboard.type(right[10:])
        expect(ben.get_by_role("link", name="Settle 2 disagreements")).to_be_visible()
        ben.get_by_role("link", name="Settle 2 disagreements").click()
        expect(ben.locator("[data-part=fields]")).to_contain_text("Ana said")
        accessible(ben)

        alpha = owner.request.get(owner.url).json()["alpha"]["value"]
        ana.reload()
        ana.get_by_role("link", name="Settle 2 disagreements").click()
        expect(ana.locator("[data-part=text]")).to_have_text(texts[0])
        ana.keyboard.type(wrong[0] + right[1])
        expect(ana.locator("#agreement")).to_contain_text("0 texts to settle")
        ana.get_by_role("link", name="Change").first.click()
        expect(ana.locator("[data-part=text]")).to_have_text(texts[0])
        ana.keyboard.type(right[0])
        expect(ana.locator("tbody td:last-child").first).to_contain_text(TRUTH[texts[0]] or "None of these")
        expect(ana.locator("#agreement li").first).to_contain_text(f"{alpha:.2f}")
        accessible(ana)
        ana.get_by_role("link", name="See the results").click()
        expect(ana.get_by_role("link", name="a spot check of 24 texts")).to_be_visible()
        for page in (owner, ana, ben):
            page.close()
