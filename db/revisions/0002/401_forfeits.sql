-- A closing card's balance that is too small to convert, which its owner gives up.
ALTER TYPE transaction_type ADD VALUE 'forfeit';
