from tests.builders import upload


def test_htmx_gets_only_the_preview_or_the_refusal(project, editor):
    def send(**more):
        form = {"name": "News", "source_lang": "en", "source": upload("s.txt", "One\nTwo\n")}
        page = f"/projects/{project.pk}/testsets/new/"
        return editor.post(page, form | more, headers={"HX-Request": "true"})

    refused, previewed = send(), send(target_lang="de")
    assert refused.status_code == 422 and b"Name the target language" in refused.content
    assert previewed.status_code == 200 and b"2 segments" in previewed.content
    assert b"<html" not in refused.content + previewed.content
    saved = send(target_lang="de", save="")
    assert saved["HX-Redirect"] == project.testsets.get().get_absolute_url()
