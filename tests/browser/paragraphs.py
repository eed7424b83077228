"""Model-written: two paragraphs as long as the longer ones in WMT24, and a sentence."""

ENGLISH = [
    "The ferry to the northern islands will run twice a day from April, the harbour office said "
    "on Tuesday, after a winter in which storms kept the boat at its mooring for nineteen days. "
    "Residents had complained that medicines and fresh food arrived late, and that pupils missed "
    "their lessons on the mainland.",
    "The new timetable depends on a second vessel, which the council has leased for three years "
    "and which is still being repainted in a yard further south. Fares will stay the same for "
    "people who live on the islands, but visitors will pay a little more in July and August. The "
    "harbour master warned that the morning crossing may still be cancelled at very low tide, "
    "because the channel has not been dredged since the old pier was taken down. A decision on "
    "that work is expected before the end of the year, once the seabed has been surveyed.",
    "Tickets are sold on board.",
]
GERMAN = [
    "Die Fähre zu den nördlichen Inseln soll ab April zweimal täglich fahren, teilte das Hafenamt "
    "am Dienstag mit, nachdem Stürme das Schiff im Winter neunzehn Tage lang am Liegeplatz "
    "festgehalten hatten. Anwohner hatten beklagt, dass Medikamente und frische Lebensmittel zu "
    "spät ankamen und Schüler den Unterricht auf dem Festland versäumten.",
    "Der neue Fahrplan hängt von einem zweiten Schiff ab, das der Gemeinderat für drei Jahre "
    "gemietet hat und das in einer Werft weiter südlich noch gestrichen wird. Für Inselbewohner "
    "bleiben die Fahrpreise gleich, Besucher zahlen im Juli und August aber etwas mehr. Der "
    "Hafenmeister warnte, dass die Überfahrt am Morgen bei sehr niedrigem Wasserstand weiterhin "
    "ausfallen könne, weil die Fahrrinne seit dem Abriss des alten Anlegers nicht ausgebaggert "
    "wurde. Eine Entscheidung darüber wird vor Jahresende erwartet, sobald der Meeresboden "
    "vermessen ist.",
    "Fahrkarten gibt es an Bord.",
]
ARABIC = [
    "قال مكتب الميناء يوم الثلاثاء إن العبّارة المتجهة إلى الجزر الشمالية ستعمل مرتين يوميًا "
    "ابتداءً من أبريل، بعد شتاء أبقت فيه العواصف السفينة في مرساها تسعة عشر يومًا. وكان السكان قد "
    "اشتكوا من تأخر وصول الأدوية والأغذية الطازجة، ومن تغيّب التلاميذ عن دروسهم في البر الرئيسي.",
    "يعتمد الجدول الجديد على سفينة ثانية استأجرها المجلس لمدة ثلاث سنوات، ولا يزال طلاؤها جاريًا "
    "في حوض يقع إلى الجنوب. وستبقى الأجرة كما هي لسكان الجزر، لكن الزوار سيدفعون أكثر قليلًا في "
    "يوليو وأغسطس. وحذّر مدير الميناء من أن رحلة الصباح قد تُلغى عند الجَزر الشديد، لأن القناة لم "
    "تُجرف منذ إزالة الرصيف القديم. ومن المتوقع صدور قرار بشأن هذه الأعمال قبل نهاية العام، بعد "
    "الانتهاء من مسح قاع البحر.",
    "تُباع التذاكر على متن السفينة.",
]


def systems(lines, count):
    """Outputs that differ in their ends, since identical ones would be shown once."""
    return {f"system{n}": [f"{line} ({n})" for line in lines] for n in range(count)}
