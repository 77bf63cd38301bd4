"""What zlib is shown before a record, since most are too short to compress on their own.

Stored records need these very bytes: never change them. zlib names a record's primer by its
checksum, so a better one can be added beside these.
"""

READING = (
    b" because something anything problem question information following different example using"
    b" should could would there their about which other these think please thanks, Thanks regards"
    b" have been will from with this that what when some just like only also"
    b" does don't I'm it's you"
    b" can for not but are and the of the in the to the is a to be "
    b'<html><head><meta http-equiv="Content-Type" content="text/html; charset=utf-8"></head><body>'
    b'<div dir="ltr"><span style="font-family:font-size:color:"><a href="https://www.</a></span>'
    b"<br></div><blockquote class=</blockquote></p></body></html>&nbsp;\n"
    b"-----Original Message-----\nSent: Monday, _______________________________________________\n"
    b" mailing list\nhttps://lists..org/mailman/listinfo/\n-------------- next"
    b" part --------------\n"
    b"An HTML attachment was scrubbed...\nURL:"
    b" <http://.org/pipermail//attachments/attachment.html>\n"
    b"Return-Path: <\nReply-To: \nSender: \nCc: \nPrecedence: list\nList-Id:"
    b" \nList-Post: <mailto:\n"
    b"List-Unsubscribe: <https://\nUser-Agent: Mozilla/5.0 \nX-Mailer: \nThread-Topic: \n"
    b"Thread-Index: \nContent-Language: en-US\nContent-Disposition: inline\nMime-Version: 1.0\n"
    b'Content-Type: multipart/alternative; boundary="\nContent-Type: text/plain; charset="utf-8"'
    b"; format=flowed\nContent-Transfer-Encoding: quoted-printable\nDate: Mon, Tue, Wed, Thu, Fri,"
    b" 20 +0000\nFrom: \nTo: \nSubject: Re: \nIn-Reply-To: <\nReferences: <@mail.gmail.com>\n"
    b"Message-Id: <> wrote:\n> \n>"
    b' >\n","",":00+00:00","conversation",null,[["Hi, .",0,false,false,false],["I'
    b' .",1,true,false,false],["The ?",2,false,true,false],[".",3,false,false,false]],[],[["'
    b'"],["greeting","empty","prose","prose","empty","code","code","log","layout","sign-off",'
    b'"signature","signature","empty","empty","attribution","quote","quote","quote","empty",'
    b'"footer","footer"],[0,0,0,0,0,0,1,1,1,1,1,1,2,2,2,2,0,0]]]\n'
)
SUMMARY = (
    b" which would there about should could have been will from with this that and for not the "
    b'[{"text":"I think that it is ","rank":1,"score":0.2,"terms":{"quotability":0.0,"content":0.0,'
    b'"salience":0.0,"position":-0.0,"coverage":0.0,"redundancy":-0.0,"aside":0.0,"set":0.0},'
    b'"forwarded":false},{"text":"The '
)
