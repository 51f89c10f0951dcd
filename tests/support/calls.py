"""Calls that many tests of the API make."""

import io


def upload(client, url, content, name="rows.csv", headers=None, **fields):
    data = content.encode() if isinstance(content, str) else content
    return client.post(url, data={"file": (io.BytesIO(data), name), **fields}, headers=headers)


def all_documents(client, classifier):
    """Each as (text, categories), by following the Link header."""
    found, url = [], f"{classifier}/documents?limit=3"
    while url:
        reply = client.get(url)
        found += [(each["text"], [link["id"] for link in each["categories"]]) for each in reply.json]
        links = reply.headers.get("Link", "").split(", ")
        url = next((link[1 : link.index(">")] for link in links if 'rel="next"' in link), None)
    return found


def counts(client, classifier):
    return {each["id"]: each["documents"] for each in client.get(f"{classifier}/categories").json}


def ranking(client, classifier, text):
    return client.post(f"{classifier}/classify?top=0", json={"text": text}).json["ranking"]
