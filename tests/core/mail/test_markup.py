import pytest

from iqe.core.mail.reader import read_message, recover_post
from support.reading import html, multipart, prose, texts

OWN = "The ferry leaves at nine."
OLD = "When does the ferry leave?"
WROTE = "On 2 Feb 2026, at 09:15, Bo Ek &lt;bo@example.org&gt; wrote:"
FIELDS = "<b>From:</b> Bo Ek<br><b>Sent:</b> Monday<br><b>To:</b> Ann<br><b>Subject:</b> Boats"
CLIENTS = {
    "gmail": f'<div class="gmail_attr">{WROTE}</div><blockquote class="gmail_quote">{OLD}',
    "apple": f'<blockquote type="cite"><div>{WROTE}</div><br><div>{OLD}</div></blockquote>',
    "thunderbird": f'<div class="moz-cite-prefix">{WROTE}</div><blockquote type="cite"><pre>{OLD}',
    "yahoo": f'<div class="yahoo_quoted"><div>{WROTE}</div><div><br></div><div>{OLD}</div></div>',
    "outlook": f'<p class="MsoNormal">{FIELDS}</p><p class="MsoNormal">{OLD}<o:p></o:p></p>',
    "outlook in Finnish": '<div style="border:none; border-top:solid #E1E1E1 1.0pt">'
    "Lähettäjä: Bo Ek &lt;bo@example.org&gt;<br>Lähetetty: 2.2.2026<br>Vastaanottaja: Ann<br>"
    f"Aihe: Boats</div><p>{OLD}",
    "outlook web": f'<hr><div id="divRplyFwdMsg">{FIELDS}<div>&nbsp;</div></div><div>{OLD}</div>',
}


@pytest.mark.parametrize("client", CLIENTS)
def test_each_clients_quoting_parts_the_reply_from_the_post(client):
    reading = read_message(html(f"<div>{OWN}</div>{CLIENTS[client]}", subject="Re: Boats"))

    assert texts(reading.sentences) == [OWN]
    assert texts(recover_post(reading)) == [OLD]


@pytest.mark.parametrize(
    "attribute",
    [
        "hidden",
        'style="DISPLAY: none !important"',
        'style="visibility:hidden"',
        'style="opacity:0"',
        'style="font-size:0px"',
        'style="max-height:0; overflow:hidden"',
        'style="color:#FFF"',
        'style="position:absolute; left:-9999px"',
        'class="wide teaser"',
    ],
)
def test_hidden_text_is_never_read(attribute):
    sheet = "<style>/* x */ .teaser { display: none }</style>"
    assert prose(html(f"{sheet}<div {attribute}><b>Send money now.</b></div><p>{OWN}")) == [OWN]


@pytest.mark.parametrize(
    "opening",
    [
        '<div style="font-size:0"><p style="font-size:14px">',
        '<div style="background:#003"><p style="color:white">',
        '<p style="opacity:0.9">',
        '<style>body { background:#003 }</style><p style="color:white">',
        '<style>.a.b, span, p:empty { display:none }</style><p class="a">',
        '<style>@media (width:9px) { .a { color:red } .b { display:none } }</style><p class="b">',
        '<blockquote style="margin:0 0 0 40px;border:none">',
    ],
)
def test_visible_text_is_kept(opening):
    assert prose(html(opening + OWN)) == [OWN]


def test_list_items_are_sentences_and_inline_tags_split_no_word():
    sentences = read_message(html("<ul><li>Bring <b>warm</b>er clothes<li>Pay on board")).sentences
    assert [(s.text, s.listed) for s in sentences] == [
        ("Bring warmer clothes", True),
        ("Pay on board", True),
    ]


@pytest.mark.parametrize("stub", ["", "Please use an HTML reader to see this.", "Siehe unten."])
def test_a_stub_plain_part_gives_way_to_the_html(stub):
    rich = f"Content-Type: text/html\n\n<p>{OWN}"
    assert prose(multipart("alternative", f"\n{stub}", rich)) == [OWN]


def test_a_newsletter_loses_its_small_print():
    body = f"<p>View this email in your browser<p>{OWN}<p>Had enough? You may opt out here."
    assert prose(html(body, "List-Unsubscribe: <mailto:out@example.org>")) == [OWN]


@pytest.mark.parametrize(
    "hidden",
    [
        '<style>.top > span.lead { display:none }</style><div class="top"><span class="lead">',
        '<div style="height:0; overflow-y:hidden"><span>',
        '<div style="clip: rect(0, 0, 0, 0)"><span>',
        '<div style="color:rgba(9, 9, 9, 0)"><span>',
        '<div bgcolor="#EEE"><span style="color:rgb(238, 238, 238)">',
        '<div style="color:#fefefe"><span>',
        '<div style="font:0/0 a"><span>',
        '<div style="display:/* x */none"><span>',
        '<div style="transform:scale(0)"><span>',
        "<style>div span { display:none }</style><div><span>",
        "<style>[lang] { display:none }</style><div lang=en><span>",
        '<style>.a.b { display:none }</style><div class="b a"><span>',
        '<style>@media screen { .a { display:none } }</style><div class="a"><span>',
    ],
)
def test_text_hidden_in_rarer_ways_is_never_read(hidden):
    assert prose(html(f"{hidden}Send money now.</span></div><p>{OWN}")) == [OWN]


def test_a_rule_for_another_part_of_the_page_hides_nothing():
    assert prose(html(f'<style>.top .lead {{ display:none }}</style><p class="lead">{OWN}')) == [
        OWN
    ]


def test_menus_and_buttons_go_and_linked_words_stay():
    menu = '<p><a href="/a">Fares</a> | <a href="/b">Book a seat</a>'
    assert prose(html(f'{menu}<p>The <a href="/c">ferry</a> leaves at nine.')) == [OWN]


@pytest.mark.parametrize(
    "name", ["class=gmail_signature", "class=moz-signature", "id=AppleMailSignature"]
)
def test_a_signatures_box_counts_only_below_some_text(name):
    box = f"<div {name}>{{}}</div>".format
    assert prose(html(f"<div>{OWN}</div>{box('We get you there on time.')}")) == [OWN]
    assert prose(html(box(OWN))) == [OWN]


def test_a_block_of_code_is_no_prose():
    assert prose(html(f"<pre><code>ferry book now\n</code></pre><p>{OWN}")) == [OWN]


def test_header_fields_in_a_table_are_a_heading():
    fields = {"Subject": "Boats", "Date": "2 Feb 2026", "From": "Bo Ek", "To": "Ann Lee"}
    rows = "".join(f"<tr><th>{name}: </th><td>{value}</td></tr>" for name, value in fields.items())
    banner = "-------- Forwarded Message --------"
    assert prose(html(f"<div>{banner}<table>{rows}</table><br><p>{OLD}</div>")) == [OLD]
