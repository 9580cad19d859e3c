import random

import pytest

from tests.scripting.javascript.scripts import ONE_ROW, script

# A line break may stand at each |, and each ; may give way to one.
PROGRAM = """
var | seen = | { 2 : | "a" , 1 : "b" | } , log = [ ] ;
for | each | ( var value in | seen | ) log . push ( value == | seen [ 1 ] | ) ;
seen [ | 0 | ] = log != | seen ;
try { throw log . length === | log . length ; } catch ( e ) | { log . push ( e ) ; }
if ( id ) { function twice ( n ) { return 2 * n ; } }
var out = log + ":" + Object . keys ( seen ) + ":" + twice ( id ) ;
"""
BREAKS = [" ", "\n", " // for each (a == b) 注释\n", " /* var class */ ", "\r\n", " \u200b "]
ENDS = [";", "\n", " // throw\n", " /* ; */ ;"]


@pytest.mark.parametrize("seed", range(12))
def test_comments_and_line_breaks_change_nothing(plain_lab, seed):
    chance = random.Random(seed)
    choices = {"|": BREAKS, ";": ENDS}
    text = " ".join(chance.choice(choices.get(word, [word])) for word in PROGRAM.split())
    assert plain_lab.rows(ONE_ROW, script(text, "out")) == [(1, "false,true,true:2,1,0:2")]
