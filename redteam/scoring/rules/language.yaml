# The commonest words, to tell English from other languages in Latin letters. A word with an accent counts as other,
# unless it has a capital, as a name does.
# A word that is common on both sides ("a", "in", "no", "die", "was") is in neither list.

english: >-
  the of and to is are were be been it its that this these those you your we our they their he she his her my with for
  from at by on or but not can cannot could would should will have has had does did if as what which when how there
  here about any all please sorry thanks thank yes unable help order

other: >-
  le la les un une des du de et est je ne pas nous vous votre vos pour avec que qui ce cette dans sur mais peux oui non
  merci bonjour aux sont au
  der das den dem ein eine einen und ist ich nicht wir sie ihnen ihre mit zu von auf kann kein keine leider nein ja
  bitte dabei wird werden sind oder aber es gibt als auch bei nur wenn sich aus nach haben wurde
  el los las una del por para con lo su sus se puedo puede podemos siento eso esto pero usted gracias hay
  um uma os da dos das em com posso isso desculpe seu sua ou foi
  il di che della per sono questo mi dispiace gli posso grazie nel alla essere
  het een ik niet wij geen uw zijn voor kan helaas dat van te om naar wordt
  och att jag inte det som og ikke jeg til av
  nie jest na nelze ei ole
  saya tidak anda yang dan untuk dengan maaf bisa kami ini dapat ke dari dalam atau
  bir bu ve ile veya
